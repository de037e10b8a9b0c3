"""The system's Chromium, driven by Playwright. Nothing is downloaded, and the browser can look up no host."""

import os
import shutil
from contextlib import contextmanager

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic", "--disable-gpu"],
            ignore_default_args=["--hide-scrollbars"],
        )


def open_page(browser, path, step=1, size=(1366, 768), scale=1):
    """The page of a recording, once it has drawn itself."""
    page = browser.new_page(viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale)
    page.goto(f"{path.as_uri()}#step={step}")
    page.wait_for_selector("#next .label, #notes.alone")
    return page

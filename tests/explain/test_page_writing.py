"""`--explain-format=html`: its options, and what is in the file. test_page_in_a_browser.py uses the page."""

import gzip
import json
import re
from base64 import b64decode
from html.parser import HTMLParser

import pytest
from support.fixtures import classes_of

from pyjava.diagnostics.explain.answers import Recording
from pyjava.diagnostics.explain.page import page_of

TREE = ["-cp", classes_of("explain/Tree"), "Tree"]
MARKUP = '</script><!-- <img src=x onerror="f()"> &amp; $style \u2028 \ud800'


def recording_in(page):
    return json.loads(gzip.decompress(b64decode(re.search(r'id="data"[^>]*>(.*?)<', page)[1])))["recording"]


def tags_in(text):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(text)
    return tags


def test_with_no_file_named_the_page_goes_to_a_new_one(pyjava, tmp_path):
    (tmp_path / "steps.html").write_text("mine")
    outcome = pyjava("--explain=steps:Node.*", "--explain-format=html", *TREE)
    assert outcome.stdout.startswith("adding 50\n")
    assert (outcome.stderr, outcome.status) == ("The steps are in steps-2.html: open it in a browser\n", 0)
    assert (tmp_path / "steps.html").read_text() == "mine"
    assert len(recording_in((tmp_path / "steps-2.html").read_text())["steps"]) == 5 * 6


def test_a_page_that_cannot_be_written_is_reported(pyjava):
    outcome = pyjava("--explain=steps:Node.*", "--explain-format=html", "--explain-file=/dev/full", *TREE)
    assert (outcome.stderr, outcome.status) == ("Cannot write /dev/full: No space left on device\n", 0)


@pytest.mark.parametrize("questions", [["startup"], ["steps:Tree.*", "heap"], ["steps:Tree.*", "steps:Node.*"]])
def test_the_page_is_for_one_recording_of_steps(pyjava, tmp_path, questions):
    outcome = pyjava(*(f"--explain={each}" for each in questions), "--explain-format=html", *TREE)
    assert outcome == ("", "Error: --explain-format=html is only for one --explain=steps, alone\n", 1)
    assert list(tmp_path.iterdir()) == []


def test_text_travels_whole_and_makes_no_markup():
    recording = {"names": MARKUP, "__proto__": [MARKUP]}
    page = page_of(recording)
    assert page.isascii()
    assert recording_in(page) == recording
    assert tags_in(page) == tags_in(page_of({}))


def test_the_page_names_no_other_resource_and_forbids_all():
    tags = tags_in(page_of({}))
    assert [tag for tag, attributes in tags if {"src", "href"} & attributes.keys()] == []
    [policy] = [attributes["content"] for _, attributes in tags if "http-equiv" in attributes]
    assert policy.startswith("default-src 'none';")
    assert {source.partition("-")[0] for rule in policy.split(";") for source in rule.split()[1:]} == {
        "'none'",
        "'sha256",
    }


def test_a_notebook_gets_the_saved_page_in_a_sandbox(tmp_path):
    recording = Recording(names=MARKUP)
    recording.save_page(tmp_path / "page.html")
    [(tag, attributes)] = tags_in(recording._repr_html_())
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert attributes["srcdoc"] == (tmp_path / "page.html").read_text()


def test_there_is_no_page_until_the_recording_ends(tmp_path):
    with pytest.raises(ValueError, match="until the block"):
        Recording().save_page(tmp_path / "page.html")
    assert "The answer comes when the block ends" in Recording()._repr_html_()

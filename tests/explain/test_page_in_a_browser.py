"""The page that replays steps, used in Chromium as a person would use it."""

import json
import re

import pytest
from support.browser import CHROMIUM, chromium, open_page
from support.fixtures import FIXTURES, classes_of
from support.launch import PYJAVA, launch

from pyjava import VM
from pyjava.diagnostics.explain.page import page_of
from pyjava.diagnostics.explain.steps.states import replay
from pyjava.vm.classfile.opcodes import OPCODES

pytestmark = pytest.mark.slow
SOURCES = FIXTURES / "explain"

# Presses the right arrow until the end, and notes what each position shows.
WALK = """() => {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const inside = (node) => {
    const [box, view] = [node.getBoundingClientRect(), node.closest(".pane").getBoundingClientRect()];
    return box.top >= view.top - 1 && box.bottom <= view.bottom + 1;
  };
  return Array.from({ length: document.querySelector("#slider").max }, () => {
    const origin = document.querySelector("#canvas").getBoundingClientRect();
    const seen = {
      offset: document.querySelector("#bytecode .current .number")?.textContent,
      line: document.querySelector("#source .current .number")?.textContent,
      isInSight: all(".line.current, .frame.current .operands").every(inside),
      stack: all(".frame.current .well .value").map((each) => each.textContent),
      words: document.querySelector("#narration").innerText,
      boxes: Object.fromEntries(all(".object").map((each) => {
        const { left, top, right, bottom } = each.getBoundingClientRect();
        return [each.dataset.id, [left - origin.x, top - origin.y, right - origin.x, bottom - origin.y]];
      })),
      references: all("#heap [data-ref]").map(inside),
      tips: all("#heap-arrows .arrow").map((each) => {
        const { x, y } = each.querySelector("polygon").points[0];
        return [each.dataset.to, x - origin.x, y - origin.y];
      }),
    };
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
    return seen;
  });
}"""


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="needs Playwright, which `make test-slow` installs")
    if not CHROMIUM:
        pytest.skip("needs Chromium, on PATH or named by CHROMIUM")
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """record("list") is the recording of that shape of Diagrams.java, and record("tree") that of Tree.java."""
    folder, made = tmp_path_factory.mktemp("recordings"), {}

    def run(shape, *options, names="*", sources=SOURCES):
        if (key := (shape, options, names, sources)) not in made:
            main = "Tree" if shape == "tree" else "Diagrams"
            asking = [f"--explain=steps:{names}", f"--explain-source={sources}", "--explain-format=json", *options]
            program = ["-cp", classes_of(f"explain/{main}"), main, shape]
            launch(PYJAVA, *asking, "--explain-file=answer", *program, cwd=folder)
            made[key] = json.loads((folder / "answer").read_text())
        return made[key]

    return run


@pytest.fixture
def show(browser, tmp_path):
    """Opens a recording's page. The test fails if the page has an error, or asks for anything but itself."""
    pages = []

    def opened(recording, **how):
        (path := tmp_path / f"{len(pages)}.html").write_text(page_of(recording))
        pages.append(open_page(browser, path, **how))
        return pages[-1]

    yield opened
    for page in pages:
        assert (page.page_errors(), page.console_messages(), len(page.requests())) == ([], [], 1)
        page.close()


def step_of(page):
    return int(page.input_value("#slider"))


def numbers_of(recording, text):
    """The steps whose instruction begins with this text, counted from 1."""
    texts = [{each["offset"]: each["text"] for each in method.get("code", ())} for method in recording["methods"]]
    steps = enumerate(recording["steps"], 1)
    return [number for number, step in steps if texts[step["method"]][step["offset"]].startswith(text)]


def boxes_of(page):
    return {each.get_attribute("data-id"): each.bounding_box() for each in page.locator(".object").all()}


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ("tree", (1366, 768)),
        ("list", (1024, 768)),
        ("ring", (1920, 1080)),
        ("grid", (1440, 900)),
        ("deep", (1024, 768)),
        ("library", (1366, 768)),
        ("threads", (1366, 768)),
        ("throw", (1366, 768)),
    ],
)
def test_every_step_is_drawn_as_it_was_recorded(record, show, shape, size):
    recording = record(shape)
    *walked, end = show(recording, size=size).evaluate(WALK)
    assert recording["end"]["text"] in end["words"]
    places = {}
    for step, state, seen in zip(recording["steps"], replay(recording), walked, strict=False):
        stack = state["threads"][str(step["thread"])]["frames"][str(step["depth"])]["stack"]
        assert seen["stack"] == [value if isinstance(value, str) else f"#{value['ref']}" for _, value in stack]
        assert (int(seen["offset"]), int(seen["line"]), seen["isInSight"]) == (step["offset"], step["line"], True)
        assert not re.search(r"undefined|\[object", seen["words"])
        boxes = seen["boxes"]
        assert boxes.keys() == state.get("objects", {}).keys()
        for number, (left, top, right, bottom) in boxes.items():
            assert places.setdefault(number, (left, top)) == pytest.approx((left, top), abs=0.5), "it moved"
            touching = [key for key, box in boxes.items() if box[0] < right and left < box[2] and box[1] < bottom]
            assert [key for key in touching if top < boxes[key][3]] == [number]
        assert len(seen["references"]) == json.dumps(state.get("objects")).count('{"ref"')
        assert len(seen["tips"]) >= sum(seen["references"]), "one that is in sight has no arrow"
        for number, x, y in seen["tips"]:
            left, top, right, bottom = boxes[number]
            assert left - 1 <= x <= right + 1 and top - 1 <= y <= bottom + 1
    assert len(walked) == len(recording["steps"]) > 20


def test_every_opcode_has_a_sentence(record, show):
    names = [each.name for each in OPCODES if each.name != "wide"]  # a listing names what `wide` widens
    code = [{"offset": at, "line": 1, "text": f"{name} 1 1", "targets": [1]} for at, name in enumerate(names)]
    code = [{**each, "takes": 2} if each["text"].startswith("invoke") else each for each in code]
    recording = record("tree")
    first = recording["steps"][0]
    stack = {"threads": {str(first["thread"]): {"frames": {str(first["depth"]): {"stack": [["int", "7"]] * 3}}}}}
    steps = [first, *({**first, "offset": each["offset"], "changes": stack, "events_before": []} for each in code)]
    methods = [{**method, "code": code} for method in recording["methods"]]
    walked = show({**recording, "methods": methods, "steps": steps}).evaluate(WALK)
    assert len(walked) == len(names) + 2
    assert [each["words"] for each in walked if re.search("undefined|NaN", each["words"])] == []
    assert "pushes 7 >>> 7" in walked[names.index("iushr") + 1]["words"]


def test_keys_buttons_and_the_slider(record, show):
    recording = record("tree")
    page, last = show(recording), len(recording["steps"]) + 1
    [loop] = numbers_of(recording, "aload_1 (keys)")
    for key, expected in [("ArrowLeft", 1), ("ArrowRight", 2), ("ArrowDown", loop), ("ArrowUp", 1), ("End", last)]:
        page.keyboard.press(key)
        assert step_of(page) == expected
    for name, expected in [("Back one instruction", last - 1), ("First step", 1), ("Forward one line", loop)]:
        page.get_by_role("button", name=name).click()
        assert step_of(page) == expected
    assert page.inner_text("#just-ran .label + code") == "line 6 of Tree.main(String[])"
    page.get_by_role("slider").fill("100")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#position") == f"Step 101 of {last - 1}"


def test_shift_steps_over_a_call_and_a_click_runs_to_a_line(record, show):
    recording = record("tree")
    page = show(recording, step=numbers_of(recording, "invokestatic Tree.add")[0])
    page.keyboard.press("Shift+ArrowRight")
    assert page.inner_text("#next .label + code") == "putstatic Tree.root"
    page.locator("#source .line", has_text="node.right =").click()
    assert page.inner_text("#source .current .number") == "19"
    page.get_by_role("button", name="Tree.main").click()
    assert page.inner_text("#bytecode .current .text") == "invokestatic Tree.add(Node, int)"


def test_the_step_is_in_the_url(record, show):
    recording = record("tree")
    page = show(recording, step=40)
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**#step=41")
    page.goto(page.url.replace("#step=41", "#step=99999"))
    page.wait_for_selector(f"#position:text('After {len(recording['steps'])} steps')")


def test_what_an_instruction_caused_and_changed(record, show):
    recording = record("tree")
    page = show(recording, step=numbers_of(recording, "new Node")[0])
    assert "load" in page.locator("#next .kind").all_inner_texts()
    assert page.locator(".class b").all_inner_texts() == ["Tree"]
    page.keyboard.press("ArrowRight")
    assert {"load", "link", "initialised"} <= set(page.locator("#events .kind").all_inner_texts())
    assert page.locator(".class .changed").all_inner_texts() == ["initialised"]
    assert page.locator(".object.fresh b").all_inner_texts() == ["Node"]
    assert page.inner_text("#output") == "adding 50\n"

    page.get_by_role("slider").fill(str(numbers_of(recording, "putfield Node.key")[0]))
    assert page.locator(".taken").count() == 2
    page.keyboard.press("ArrowRight")
    assert [each.split() for each in page.locator("#memory .changed").all_inner_texts()] == [["key", "50"]]


def test_a_tree_hangs_from_its_root_and_a_list_runs_to_the_right(record, show):
    def corner(page, field, value):
        box = page.locator(".object", has_text=re.compile(f"{field}{value}[a-z]")).bounding_box()
        return box["x"], box["y"]

    tree = show(record("tree"), step=99999)
    xs, ys = zip(*(corner(tree, "key", key) for key in (20, 30, 40, 50, 70)), strict=True)
    assert list(xs) == sorted(xs)
    assert ys[3] < ys[1] == ys[4] < ys[0] == ys[2]

    links = show(record("list"), step=numbers_of(record("list"), "astore_1 (reversed)")[0])
    corners = [corner(links, "value", value)[::-1] for value in range(1, 8)]
    assert corners == sorted(corners)


def test_deep_recursion_is_folded(record, show):
    page = show(record("deep"), step=numbers_of(record("deep"), "ireturn")[0])
    assert page.locator(".frame").count() == 6
    page.get_by_role("button", name="36 more frames").click()
    assert page.locator(".frame").count() > 6


def test_text_stays_text(record, show):
    recording = record("text")
    page = show({**recording, "names": "<b>\u2028\ud800"}, step=numbers_of(recording, "return")[-2])
    assert page.inner_text("h1").startswith("pyjava <b>")
    assert page.inner_text("#output").startswith("</script><script>document.title = 'taken'</script><!-- <img src=x")
    assert "// </script><!-- <img src=x" in page.inner_text("#source")
    assert "__proto__" in page.locator(".frame.current .name").all_inner_texts()
    page.locator(".class .value", has_text="</script>").click()
    assert page.inner_text("dialog[open] pre") == "\"</script><script>document.title = 'taken'</script>\""
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_page_may_fetch_nothing(record, browser, tmp_path):
    (path := tmp_path / "page.html").write_text(page_of(record("tree")))
    page = open_page(browser, path)
    assert page.evaluate("fetch('data:,text').then(() => 'fetched', () => 'refused')") == "refused"
    page.close()


def test_recordings_with_no_steps_no_source_or_no_end(record, show):
    assert "matches Absent.method" in show(record("tree", names="Absent.method")).inner_text("#notes")
    recording = record("tree", "--explain-steps=7")
    methods = [{**each, "source": None} for each in recording["methods"]]
    page = show({**recording, "sources": [], "methods": methods}, step=8)
    assert (page.is_visible("#source"), page.is_visible("#bytecode")) == (False, True)
    assert page.inner_text("#next").startswith("Limit reached")


def test_ten_thousand_steps(pyjava, browser, tmp_path):
    pyjava("--explain=steps:*", "--explain-format=html", "-cp", classes_of("explain/Diagrams"), "Diagrams", "crowd")
    assert (tmp_path / "steps.html").stat().st_size < 5_000_000
    page = open_page(browser, tmp_path / "steps.html", step=9999)
    before = boxes_of(page).keys()
    for key in ("Home", "End", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    assert (page.inner_text("#position"), page.page_errors()) == ("Step 9,999 of 10,000", [])
    assert boxes_of(page).keys() == before
    assert len(before) > 50
    page.close()


def test_two_pages_in_a_notebook(browser):
    with VM([classes_of("explain/Tree")]) as vm, vm.explain.steps("Tree.add") as recording:
        vm.load_class("Tree").main([])
    page = browser.new_page()
    page.set_content(recording._repr_html_() * 2)
    one, other = page.frame_locator("iframe >> nth=0"), page.frame_locator("iframe >> nth=1")
    one.locator("#next .label").click()
    page.keyboard.press("ArrowRight")
    other.locator("#next .label").wait_for()
    assert [each.locator("#next .label + code").inner_text() for each in (one, other)] == [
        "ifnonnull 13",
        "aload_0 (node)",
    ]
    assert page.page_errors() == []
    page.close()

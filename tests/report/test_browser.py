"""The report in a real browser, with no network."""

import shutil
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from report.reading import LONG_NAMES, result_of

import avoidlang
from avoidlang.cli import watching
from avoidlang.loading.protocols import load_text
from avoidlang.report.explain.contents import explanation_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
TITLE = "<script>document.title = 'ran'</script> & <img src=x onerror=alert(1)>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
RUNS = {
    "dopamine_blockade": {},
    "safety_signal": {"rest": "100 s"},
    "sidman": {"phases.training.run": "wait 10 min"},
}
# For each figure: its curves and bars that cover some area, and any text that is cut off or runs into other text.
LOOK = """() => [...document.querySelectorAll("figure[data-name] svg")].map((svg) => {
  const frame = svg.getBoundingClientRect(), boxes = (all) => [...all].map((e) => [e, e.getBoundingClientRect()]);
  const texts = boxes(svg.querySelectorAll("text"));
  const shapes = svg.querySelector(".marks") ? ".marks path" : "path";  // a diagram has no axes to leave out
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return {
    name: svg.getAttribute("aria-label"),
    drawn: boxes(svg.querySelectorAll(shapes)).filter(([, b]) => b.width * b.height > 0).length,
    spoilt: texts.filter(([e, b]) => b.left < frame.left - 1 || b.right > frame.right + 1 || b.top < frame.top - 1
      || b.bottom > frame.bottom + 1 || texts.some(([f, c]) => e !== f && overlap(b, c))).map(([e]) => e.textContent),
  };
})"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a run's report, and afterwards requires that it asked for nothing and complained of nothing."""
    context, complaints, requests = browser.new_context(offline=True), [], []
    page = context.new_page()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(str(what)))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(name):
        result = result_of(name, subjects=6, set={"title": TITLE, **RUNS[name]})
        page.goto(avoidlang.write_report(result, tmp_path)[0].as_uri())
        return page

    yield open_report
    context.close()
    assert complaints == []
    assert [url for url in requests if not url.startswith("blob:")] == [(tmp_path / "report.html").as_uri()]


@pytest.mark.parametrize("name", RUNS)
def test_every_figure_is_drawn_and_legible_and_the_title_is_text(opened, name):
    page = opened(name)
    assert page.title() == page.inner_text("h1") == TITLE
    figures = page.evaluate(LOOK)
    assert len(figures) >= 4
    assert [figure for figure in figures if not figure["drawn"] or figure["spoilt"]] == []


def test_a_figure_can_be_saved_from_the_page(opened):
    page = opened("safety_signal")
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).first.click()
        assert download.value.suggested_filename == f"avoidance.{kind.lower()}"
        saved[kind] = download.value.path().read_bytes()
    assert "female, absent" in ElementTree.fromstring(saved["SVG"]).itertext()
    assert struct.unpack(">I", saved["PNG"][16:20]) == (4322,)


def test_pointing_at_the_key_picks_out_a_group(opened):
    figure = opened("safety_signal").locator("figure").first
    figure.locator(".key text", has_text="female, absent").hover()
    bright = figure.locator(".marks [data-series]:not(.dim)")
    assert set(bright.evaluate_all("all => all.map(one => one.dataset.series)")) == {"female, absent"}


def test_a_timeline_with_long_names_is_whole_and_legible(browser):
    protocol, page = load_text(LONG_NAMES), browser.new_page()
    page.set_content(explanation_page(protocol).html())
    assert [figure["spoilt"] for figure in page.evaluate(LOOK)] == [[], []]
    drawn = " ".join(page.locator("figure").first.locator("text").all_text_contents())
    assert "…" not in drawn
    assert all(name in drawn for name in (*protocol.stimuli, *(s.name for s in protocol.trials[0].states)))


def test_the_live_page_shows_each_rerun_and_keeps_its_place(browser, cli, monkeypatch):
    page, tab = browser.new_page(), []
    text = "avoidlang: 1\nextends: shuttle_box\ndesign: {subjects: 2}\ntitle: "
    Path("p.yaml").write_text(text + "First")

    def look_then_save(_):
        if not tab:
            tab.append(page.goto(Path("out/live.html").resolve().as_uri()))
            page.frame_locator("iframe").get_by_role("heading", name="First").wait_for()
            page.frames[1].evaluate("scrollTo(0, 900)")
            Path("p.yaml").write_text(text + "Second")
            return
        page.frame_locator("iframe").get_by_role("heading", name="Second").wait_for(timeout=10_000)
        page.frames[1].wait_for_function("() => scrollY == 900", timeout=10_000)
        raise KeyboardInterrupt

    monkeypatch.setattr(watching, "_wait_for_save", look_then_save)
    cli("run", "p.yaml", "--watch", "--out", "out")
    assert not list(Path("out").glob("live.*"))

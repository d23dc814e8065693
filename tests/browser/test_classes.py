"""A whole class on a projector, on a phone and on paper."""

import re

import pytest
from made_up_runs import make_run
from playwright.sync_api import expect
from serving import serving

CUT_OFF = """(selector) => [...document.querySelectorAll(selector)].filter((element) => {
  const [box, frame] = [element, element.closest(".scroll")].map((e) => e.getBoundingClientRect());
  return box.width > 0 && (box.right > frame.right + 1 || box.left < frame.left - 1);
}).length"""
PAGE_SIZE = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"


def names(count):
    return [f"assignment-3-connect-four-team{number}" for number in range(1, count + 1)]


def make_class(folder, count):
    """Its first bot always crashes, and its last two have yet to meet."""
    field = names(count)
    return make_run(folder / "run.db", field, most=count * (count - 1) - 2, crasher=field[0])


@pytest.mark.parametrize("count", [6, 25, 40])
def test_a_live_class_fits_one_screen(tmp_path, visit, count):
    command = ["resume", make_class(tmp_path, count), "--web", "--join-time", "1ms"]
    with (
        serving(tmp_path, *command) as server,
        server.client(token=server.seat(names(count)[-2])) as a,
        server.client(token=server.seat(names(count)[-1])) as b,
    ):
        a.get_ready()
        b.get_ready()
        page = visit(server.url, width=1920, height=1080)
        for part in (".boards .board", ".progress", ".field"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator(".field .meeting").count() == count * (count + 1)
        assert page.evaluate(CUT_OFF, ".field :is(td, th)") == 0
        assert page.evaluate(PAGE_SIZE) == [1920, 1080]
        last = page.locator(".field tbody tr").last
        expect(last).to_have_text(re.compile(rf"team1.*all {2 * count - 2}0\.0%\D"))

        page.set_viewport_size({"width": 360, "height": 700})
        page.locator(".scroll").first.evaluate("(frame) => frame.scrollTo(9999, 0)")
        assert page.evaluate(CUT_OFF, ".field .place, .field .name > :last-child") == 0
        assert last.locator(".name > :last-child").inner_text() == "-team1"
        assert page.evaluate(PAGE_SIZE)[0] == 360
        page.close()


def test_a_printed_report_loses_no_column(tmp_path, plycourt, visit):
    plycourt("report", make_class(tmp_path, 25), "--out", "report.html")
    page = visit((tmp_path / "report.html").as_uri(), width=658)  # A4 within its margins
    parts = page.get_by_role("region", name="Crosstable")
    assert parts.count() == 1
    page.emulate_media(media="print")
    places = [text for text in parts.locator("th").all_inner_texts() if text.isdigit()]
    assert places == [str(place) for place in range(1, 26)]
    assert page.evaluate(CUT_OFF, "article :is(td, th)") == 0

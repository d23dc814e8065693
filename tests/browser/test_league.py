from leagues import STUDENTS, links_in, new_league
from playwright.sync_api import expect

BJORN = STUDENTS[1]
DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "bot (1).py"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_from_an_upload_to_the_leaderboard_and_a_withdrawal(visit, tmp_path):
    with new_league(tmp_path) as server:
        page = visit(links_in(tmp_path)[BJORN], width=360)
        expect(page.get_by_role("heading", level=1)).to_have_text(BJORN)
        page.locator("input[type=file]").set_input_files(tmp_path / "broken.py")
        expect(page.locator(".outcome pre")).to_contain_text("return 1 / 0")
        page.evaluate(DROP, (tmp_path / "sound.py").read_text())
        expect(page.locator(".outcome")).to_have_text("Version 2 passed, and now plays.")
        expect(page.locator(".rating-chart circle")).to_have_count(1)
        expect(page.locator(".student pre")).to_contain_text("my SECRET plan")
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.get_by_role("link", name="League").click()
        expect(page.locator(".leaderboard .own .place")).to_have_text("1")
        expect(page.locator(".leaderboard tbody tr")).to_have_count(len(STUDENTS) + 1)

        organiser = visit(f"{server.address}/#token={server.organiser_pass}")
        organiser.on("dialog", lambda dialog: dialog.accept())
        organiser.get_by_role("link", name=BJORN, exact=True).click()
        organiser.get_by_role("button", name="Code v2").click()
        expect(organiser.locator(".code pre")).to_contain_text("def choose_move")
        organiser.get_by_role("button", name="Withdraw v2").click()
        expect(page.locator(".leaderboard .own")).to_contain_text("no bot yet")

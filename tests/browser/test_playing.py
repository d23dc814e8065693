import pytest
from playwright.sync_api import expect
from serving import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("serve"), "serve", "--house-games", 20) as running:
        yield running


def start(page, game, against, side="First", name=""):
    page.get_by_role("radio", name=game).check()
    page.get_by_role("radio", name=side).check()
    page.get_by_label("Opponent").select_option(against)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start the game").click()


def click(page, move):
    page.locator(f".legal[data-move='{move}']").click()


def type_move(page, move):
    expect(page.locator(".status h2")).to_have_text("Your move")
    page.get_by_role("textbox", name="Your move").fill(move)
    page.keyboard.press("Enter")


def stones(page):
    return page.locator(".stage .board .cell ~ .stone")


@pytest.mark.parametrize(
    ("game", "side", "fewest_moves"),
    [("Connect Four", "First", 7), ("Isolation", "Second", 4), ("Tic-Tac-Toe", "First", 5)],
)
def test_a_whole_game_by_clicking(server, visit, game, side, fewest_moves):
    page = visit(f"{server.url}/#play")
    start(page, game, "random", side, name=game)
    replay, legal = page.get_by_role("link", name="Replay"), page.locator(".legal")
    clicked = []
    while legal.or_(replay).first.wait_for() or not replay.is_visible():
        clicked.append(legal.first.get_attribute("data-move"))
        click(page, clicked[-1])
    verdict = page.locator(".status p").inner_text()
    assert "forfeits" not in verdict

    replay.click()
    expect(page.locator(".verdict")).to_have_text(verdict)
    moves = page.locator(".moves a").all_inner_texts()
    assert len(moves) >= fewest_moves
    assert moves[side == "Second" :: 2] == clicked


def test_typing_hints_undo_and_a_reload(server, visit):
    page = visit(f"{server.url}/#play")
    page.get_by_label("Limit").select_option("depth")
    page.get_by_label("Amount").fill("99")
    page.get_by_text("Other boards").click()
    page.get_by_label("Start after").fill("112233")
    start(page, "Connect Four", "random", name="ada")
    expect(page.locator(".refusal")).to_contain_text("A house agent takes at most: depth 12")
    page.get_by_label("Amount").fill("2")
    page.get_by_role("button", name="Start the game").click()

    type_move(page, "9")
    expect(page.locator(".refusal")).to_contain_text('"9"')
    type_move(page, "7")
    expect(stones(page)).to_have_count(8)
    page.reload()
    expect(page.locator(".status h2")).to_have_text("Your move")
    expect(stones(page)).to_have_count(8)
    page.get_by_role("button", name="Undo").click()
    expect(stones(page)).to_have_count(6)
    expect(page.locator(".status h2")).to_have_text("Your move")
    page.get_by_role("button", name="Hint").click()
    expect(page.locator(".status")).to_contain_text("Hint: play 4, which wins")

    page.locator(".legal:has(.hint)").press("Enter")
    expect(page.locator(".status h2")).to_have_text("You win")
    expect(page.locator(".winning")).to_have_count(4)


def test_two_people_by_invitation(server, visit):
    host = visit(f"{server.url}/#play")
    host.get_by_label("Limit").select_option("clock")
    start(host, "Tic-Tac-Toe", "friend", name="<b>host</b>")
    link = host.get_by_label("Invitation link", exact=True).input_value()
    host.reload()
    expect(host.get_by_label("Invitation link", exact=True)).to_have_value(link)

    friend = visit(link, width=360, has_touch=True)
    friend.get_by_label("Your name").fill("friend")
    friend.get_by_role("button", name="Join the game").click()
    expect(friend.locator(".seat.to-move")).to_contain_text("<b>host</b>")
    expect(friend.locator(".seat:not(.to-move) .clock")).to_have_text("3:00")
    expect(friend.locator(".to-move .clock")).not_to_have_text("3:00")
    friend.locator("[data-move=b2]").tap(force=True)
    expect(friend.locator(".refusal")).to_have_text("It is not your turn.")
    assert friend.evaluate("document.documentElement.scrollWidth") <= 360

    click(host, "a1")
    expect(friend.locator(".status h2")).to_have_text("Your move")
    friend.locator("[data-move=a1]").tap(force=True)
    expect(friend.locator(".refusal")).to_contain_text("a1 is taken")
    for page, move in [(friend, "a2"), (host, "b1"), (friend, "b2"), (host, "c1")]:
        click(page, move)
    expect(host.locator(".status h2")).to_have_text("You win")
    expect(friend.locator(".status h2")).to_have_text("You lose")

    friend.goto(link)
    friend.get_by_role("button", name="Join the game").click()
    expect(friend.locator(".refusal")).to_contain_text("used or withdrawn")


def test_a_lost_connection_is_explained_and_mended(tmp_path, visit, complaints):
    with serving(tmp_path, "serve") as first:
        page = visit(f"{first.url}/#play")
        start(page, "Tic-Tac-Toe", "random")
        expect(page.locator(".status h2")).to_have_text("Your move")
    expect(page.locator("#trouble")).to_contain_text("connection to the server is lost")
    click(page, "b2")
    expect(page.locator(".refusal")).to_contain_text("not sent")

    with serving(tmp_path, "serve", port=first.url.rpartition(":")[2]):
        expect(page.locator(".refusal")).to_contain_text("You have lost your seat")
        expect(page.locator("#trouble")).to_be_empty()
        start(page, "Tic-Tac-Toe", "friend")
        expect(page.get_by_label("Invitation link", exact=True)).to_be_visible()
        page.close()
    complaints[:] = [text for text in complaints if "WebSocket connection to" not in text]

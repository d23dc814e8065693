import pytest
from pages import click, expect_status, invitation, press, start, stones
from playwright.sync_api import expect
from serving import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("serve"), "serve", "--house-games", 20) as running:
        yield running


def type_move(page, move):
    expect(page.locator(".status h2")).to_have_text("Your move")
    page.get_by_role("textbox", name="Your move").fill(move)
    page.keyboard.press("Enter")


@pytest.mark.parametrize(
    ("game", "side", "fewest_moves"),
    [("Connect Four", "First", 7), ("Isolation", "Second", 4), ("Tic-Tac-Toe", "First", 5)],
)
def test_a_whole_game_by_clicking(server, visit, game, side, fewest_moves):
    page = visit(f"{server.url}&play")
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
    page = visit(f"{server.url}&play")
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


def invite(server, visit, name):
    """Return the page of a host who has asked for a game with a friend, and the friend's link."""
    host = visit(f"{server.url}&play")
    start(host, "Tic-Tac-Toe", "friend", name=name, limit=("clock", "3+2"))
    return host, invitation(host)


def join(friend, name):
    friend.get_by_label("Your name").fill(name)
    friend.get_by_role("button", name="Join the game").click()
    expect(friend.locator(".seat:not(.to-move)")).to_contain_text(name)


def test_a_mended_form_gives_one_invitation_which_outlasts_a_reload(server, visit):
    host = visit(f"{server.url}&play")
    start(host, "Tic-Tac-Toe", "friend", name="host", limit=("clock", "soon"))
    expect(host.locator(".refusal")).to_contain_text('Clock: "soon" is not')
    host.get_by_label("Amount").fill("3+2")
    expect(host.locator(".refusal")).to_be_hidden()
    host.get_by_role("button", name="Start the game").dblclick()
    link = invitation(host)
    host.reload()
    expect(host.get_by_label("Invitation link", exact=True)).to_have_value(link)


def test_a_friend_on_a_phone_sees_the_terms_the_clocks_and_why_a_move_is_refused(server, visit):
    host, link = invite(server, visit, "<b>host</b>")
    friend = visit(link, width=360, has_touch=True)
    terms = ["<b>host</b>", "Tic-Tac-Toe", "Second", "3 min each, plus 2 s a move"]
    expect(friend.locator(".terms dd")).to_have_text(terms)
    join(friend, "friend")
    expect(friend.locator(".seat.to-move")).to_contain_text("<b>host</b>")
    expect(friend.locator(".seat:not(.to-move) .clock")).to_have_text("3:00")
    expect(friend.locator(".to-move .clock")).not_to_have_text("3:00")
    friend.locator("[data-move=b2]").tap(force=True)
    expect(friend.locator(".refusal")).to_have_text("It is not your turn.")
    assert friend.evaluate("document.documentElement.scrollWidth") <= 360

    click(host, "a1")
    expect_status(friend, "Your move")
    expect(friend.locator(".refusal")).to_be_hidden()
    friend.locator("[data-move=a1]").tap(force=True)
    expect(friend.locator(".refusal")).to_contain_text("a1 is taken")


def test_two_people_play_and_have_a_rematch_and_the_invitation_is_spent(server, visit):
    host, link = invite(server, visit, "<i>ann</i>")
    friend = visit(link)
    join(friend, "bob")
    for place, move in enumerate(["a1", "a2", "b1", "b2", "c1"]):
        click(friend if place % 2 else host, move)
    expect(host.locator(".status h2")).to_have_text("You win")
    expect(friend.locator(".status h2")).to_have_text("You lose")

    press(host, "Rematch")
    expect(friend.locator(".follows")).to_contain_text("<i>ann</i> offers a rematch")
    press(friend, "Rematch")
    for place, move in enumerate(["b2", "a1", "a3", "c1", "b1", "b3", "c2", "a2", "c3"]):
        click(host if place % 2 else friend, move)
    expect_status(host, "Draw")

    friend.goto(link)
    expect(friend.locator("form .refusal")).to_contain_text("used or withdrawn")


def test_a_double_click_is_one_move_even_if_the_answer_comes_between(server, visit):
    page = visit(f"{server.url}&play")
    start(page, "Connect Four", "random", name="hasty")
    click(page, "1")
    expect(stones(page)).to_have_count(2)
    expect_status(page, "Your move")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Undo")
    expect(stones(page)).to_have_count(0)


def test_isolation_by_keyboard_with_hints_on_a_phone(server, visit):
    page = visit(f"{server.url}&play", width=360, height=640)
    start(page, "Isolation", "random", name="keys")
    expect(page.get_by_role("button", name="Hint")).to_be_in_viewport(ratio=1)
    expect(page.locator(".stage .board")).to_be_in_viewport(ratio=1)
    page.get_by_label("A hint at every turn").check()
    page.locator(".legal:has(.hint)").press("Enter")
    expect(stones(page)).to_have_count(2)
    expect(page.locator(".legal:focus-visible")).to_have_count(1)
    expect(page.locator(".legal:has(.hint)")).to_have_count(1)

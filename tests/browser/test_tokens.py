"""What the page says to somebody whose link will not do."""

from contextlib import ExitStack

import pytest
from made_up_runs import make_run
from playwright.sync_api import expect
from serving import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    saved = make_run(tmp_path_factory.mktemp("saved") / "run.db", ["Lovelace", "Turing"])
    with serving(saved.parent, "serve", saved, "--max-connections", 8) as running:
        yield running


@pytest.mark.parametrize(
    ("ending", "heading"),
    [
        ("", "You need a link to come in"),
        ("/#game=1", "You need a link to come in"),
        ("/#token=0123", "This link does not work here"),
    ],
)
def test_a_page_without_a_good_token_says_what_to_do(server, visit, ending, heading):
    page = visit(server.address + ending)
    expect(page.get_by_role("heading")).to_have_text(heading)
    expect(page.locator("main")).to_contain_text("plycourt links")
    assert "Lovelace" not in page.content()

    page.goto(server.url)
    expect(page.locator("main")).to_contain_text("Lovelace")
    assert "token" not in page.url
    expect(visit(server.address, beside=page).locator("main")).to_contain_text("Lovelace")


def test_a_page_waits_for_room_and_keeps_its_token(server, visit):
    token = server.organiser_pass
    with ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(server.client(role="spectator", token=token))
        page = visit(f"{server.address}/#token={token}")
        expect(page.locator("#trouble")).to_contain_text("has reached its limit of 2 connections")
    expect(page.locator("main")).to_contain_text("Lovelace")
    expect(page.locator("#trouble")).to_be_empty()

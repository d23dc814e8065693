"""`--format knockout`, by the real command."""

import json

import pytest
from user_files import write

KNOCKOUT = ("--format", "knockout", "--game", "tictactoe")
RANDOMS = [f"random,name={name}" for name in "abc"]


def test_an_earlier_run_seeds_the_bracket_and_the_best_agent_wins(plycourt, here):
    best = "alpha-beta,depth=9,compiled=false,name=best"
    plycourt("tournament", RANDOMS[1], best, "--game", "tictactoe", "--out", "term.db")
    write({"cup/final.toml": 'seeding = "../term.db"\nextra-pairs = 1'})
    done = plycourt("tournament", "cup/final.toml", *RANDOMS, best, *KNOCKOUT, "--json")
    run = json.loads(done.stdout)
    assert (run["seeding"], run["extra_pairs"]) == (["best", "b", "a", "c"], 1)
    assert run["champion"] == run["standings"][0]["name"] == "best"
    assert [round_["name"] for round_ in run["bracket"]] == ["Semi-finals", "Final"]


def test_every_format_draws_the_bracket_with_names_as_text(plycourt):
    shown = plycourt("tournament", "random,name=<b>[red]", *RANDOMS[:2], *KNOCKOUT).stdout
    assert "(1) <b>[red] - bye" in shown
    assert "is the champion" in shown.splitlines()[-1]
    for format, drawn in [
        ("text", "(1) <b>[red] - bye"),
        ("md", "(1) <b>[red] - bye"),
        ("html", "(1) &lt;b&gt;[red] - bye"),
        ("latex", "\\ bye\\ "),
    ]:
        assert drawn in plycourt("report", "tournament-1.db", "--format", format).stdout


def test_bots_that_cannot_start_lose_and_between_them_the_higher_seed_goes_through(plycourt, here):
    write({"bad.py": "import no_such_module"})
    field = ("bad.py,name=one", *RANDOMS[:2], "bad.py,name=four")
    run = json.loads(plycourt("tournament", *field, *KNOCKOUT, "--json").stdout)
    semi = run["bracket"][0]["matches"][0]
    assert (semi["winner"], semi["decided_by"], semi["points"]) == ("one", "seed", [0, 0])
    assert run["standings"][1]["name"] == "one"


def test_a_knockout_takes_no_newcomer_and_replays_nobody(plycourt, here):
    plycourt("tournament", *RANDOMS[:2], *KNOCKOUT, "--out", "run.db")
    before = (here / "run.db").read_bytes()
    assert "knockout" in plycourt("resume", "run.db", "--add", "random", status=2).stderr
    assert "knockout" in plycourt("resume", "run.db", "--replay", "a", status=2).stderr
    assert (here / "run.db").read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--seeding", "term.db"], "add --format knockout"),
        (["--format", "swiss", "--extra-pairs", 0], "add --format knockout"),
        ([*KNOCKOUT, "--extra-pairs=-1"], "not from 0 to"),
        ([*KNOCKOUT, "--seeding", "term.db"], "term.db"),
        ([*KNOCKOUT, "--staff", "random"], "a gauntlet, and no other format"),
        ([*KNOCKOUT, "--rounds", 0], "--rounds"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(plycourt, here, flags, why):
    assert why in plycourt("tournament", *RANDOMS, *flags, status=2).stderr
    assert list(here.iterdir()) == []

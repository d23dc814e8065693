"""The knockout, played through with invented results."""

import csv
import json
import random
from collections import Counter

import pytest
from made_up_runs import AWKWARD, make_run, overview, summary_of
from made_up_schedules import config, lower_name_wins, names, play
from msgspec import structs

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import state_after
from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.messages.watching import Standings
from plycourt_protocol.wire.records import Fault
from plycourt_server.model.entrant import Entrant, Student
from plycourt_server.reports.as_json import json_report
from plycourt_server.reports.bracket import draw_bracket
from plycourt_server.reports.marks import gradebook
from plycourt_server.runs.knockout import Knockout, KnockoutReport
from plycourt_server.store.files import write_results
from plycourt_server.tournament.openings import choose_openings
from plycourt_server.tournament.schedule import SavedGames, schedule_for
from plycourt_server.tournament.scoreboard import Scoreboard

EXTRA = Knockout(extra_pairs=2, extra_openings=(("8",), ("9",)))


def won_by(fixture, winner):
    return structs.replace(lower_name_wins(fixture), winner=winner)


def drawn(fixture):
    return won_by(fixture, None)


def by_chance(fixture):
    return won_by(fixture, random.Random(fixture.seeds[0]).choice(["X", "O", None]))


def higher_name_wins(fixture):
    return won_by(fixture, "X" if fixture.first.name > fixture.second.name else "O")


def played_out(run, outcome=lower_name_wins):
    """The scoreboard at the end, and the games in the order that they were handed out."""
    games = play(schedule_for(run), outcome)
    return Scoreboard(run, map(outcome, games)), games


def final_of(board):
    return board.schedule.bracket()[-1].matches[0]


@pytest.mark.parametrize("size", range(2, 34))
def test_the_top_seeds_get_the_byes_and_meet_last(size):
    board, games = played_out(config(size, EXTRA))
    rounds = board.schedule.bracket()
    places = 2 * len(rounds[0].matches)
    byes = sorted(match.seeds[0] for match in rounds[0].matches if match.decided_by == "bye")
    assert places // 2 < size <= places
    assert byes == list(range(1, places - size + 1))
    for round_ in rounds:  # the favourites all win, so each meets its opposite number
        sums = {sum(match.seeds) for match in round_.matches if match.decided_by != "bye"}
        assert sums == {2 * len(round_.matches) + 1}
    assert len(games) == board.total == 4 * (size - 1)
    assert board.complete


@pytest.mark.parametrize("size", range(2, 34))
def test_the_standings_are_in_order_of_finish(size):
    board, _ = played_out(config(size, EXTRA), by_chance)
    order = [row.name for row in board.schedule.standings(max_rated=0)]
    assert order.pop(0) == final_of(board).winner
    for round_ in reversed(board.schedule.bracket()):
        losers = {n for match in round_.matches for n in match.names if n != match.winner} - {None}
        assert {order.pop(0) for _ in losers} == losers
    assert order == []


@pytest.mark.parametrize("size", range(2, 34))
def test_any_stop_and_any_order_of_results_give_the_same_games(size):
    run = config(size, EXTRA, openings=1)
    board, whole = played_out(run, by_chance)
    assert [game.id for game in whole] == list(range(1, board.total + 1))

    chance, schedule, out, done = random.Random(size), schedule_for(run), [], []
    fixtures = schedule.fixtures()
    for _ in range(chance.randrange(len(whole))):
        out += iter(lambda: next(fixtures, None), None)
        done.append(out.pop(chance.randrange(len(out))))
        schedule.note(by_chance(done[-1]))
    saved = SavedGames()
    resumed = Scoreboard(run, (saved.add(by_chance(game)) for game in reversed(done)))
    assert not resumed.complete
    for game in resumed.schedule.fixtures(saved):
        done.append(game)
        resumed.schedule.note(by_chance(game))
    assert sorted(done, key=lambda game: game.id) == whole


def test_a_level_match_gets_its_extra_pairs_and_then_goes_to_the_higher_seed():
    board, games = played_out(config(2, structs.replace(EXTRA, seeding=("01",))), drawn)
    final = final_of(board)
    assert [game.opening[0] for game in games] == list("00118899")
    assert (final.winner, final.decided_by, final.points) == ("01", "seed", (4, 4))
    assert "higher seed" in board.schedule.conclusion()


def test_a_higher_seed_on_the_lower_line_goes_through_too():
    def outcome(fixture):
        return higher_name_wins(fixture) if "00" in names(fixture) else drawn(fixture)

    final = final_of(played_out(config(4, EXTRA), outcome)[0])
    assert (final.seeds, final.winner) == ((4, 2), "01")


def test_extra_pairs_can_send_the_lower_seed_through():
    def outcome(fixture):
        return higher_name_wins(fixture) if fixture.opening == ("8",) else drawn(fixture)

    final = final_of(played_out(config(2, EXTRA), outcome)[0])
    assert (final.winner, final.decided_by, final.points) == ("01", "extra_pairs", (3, 5))


@pytest.mark.parametrize("pairs", [0, 5])
def test_extra_pairs_repeat_openings_with_new_seeds_when_there_are_no_others(pairs):
    board, games = played_out(config(2, Knockout(extra_pairs=pairs), rounds=3), drawn)
    assert len({game.seeds for game in games}) == len(games) == 12 + 2 * pairs
    assert (board.complete, final_of(board).winner) == (True, "00")


def test_void_games_give_no_points():
    def void(fixture):
        faults = [Fault(side=side, reason="failed_to_start", detail="") for side in "XO"]
        return structs.replace(drawn(fixture), faults=faults, reason="failed_to_start")

    final = final_of(played_out(config(2, EXTRA), void)[0])
    assert (final.points, final.winner, final.decided_by) == ((0, 0), "00", "seed")


def test_a_top_seed_that_forfeits_goes_out(tmp_path):
    summary = summary_of(make_run(tmp_path / "run.db", "abcd", Knockout(), crasher="a"))
    assert [row.name for row in summary.standings[:2]] == ["b", "d"]


def test_an_entrant_with_a_bye_is_promised_one_match_fewer():
    board, games = played_out(config(5, EXTRA), drawn)
    assert Counter(name for game in games for name in names(game))["00"] == 16
    assert [board.schedule.games_of(name) for name in ("00", "02", "03")] == [16, 16, 24]


@pytest.mark.parametrize(("game", "openings"), [("connect4", 4), ("connect4", 0), ("tictactoe", 4)])
def test_extra_openings_are_not_the_runs_own(game, openings):
    rules = parse_game(game)
    draft = structs.replace(config(2, Knockout()), openings=choose_openings(rules, openings, 0))
    plan = Knockout.for_tournament(draft, rules, {"extra_pairs": 3})
    every = (*draft.openings, *plan.extra_openings)
    assert len(plan.extra_openings) == 3
    assert len({rules.canonical(state_after(rules, each)) for each in every}) == len(every)


def entrant(name, *students):
    return Entrant(name=name, limits=Limits(), students=tuple(Student(name=s) for s in students))


def seeds_from(path, *entrants):
    draft = structs.replace(config(0, Knockout()), entrants=entrants)
    plan = Knockout.for_tournament(draft, None, {"seeding": path, "extra_pairs": 0})
    return list(schedule_for(structs.replace(draft, plan=plan)).seeds)


def test_seeds_follow_an_earlier_run_and_newcomers_come_last(tmp_path):
    earlier = make_run(tmp_path / "earlier.db", "cxab")
    assert seeds_from(earlier, *map(entrant, "zabyc")) == list("cabzy")


def test_a_class_is_seeded_by_its_students_names(tmp_path):
    earlier = make_run(tmp_path / "earlier.db", ["one", "two", "Cy"])
    with write_results(earlier) as results:
        entrants = (entrant("one", "Ann Lee"), entrant("two", "Bo", "Di"), entrant("Cy"))
        results.amend(structs.replace(results.config, entrants=entrants))
    field = [entrant("new", "Ed"), entrant("c", "Cy"), entrant("d", "Di"), entrant("a", "ann lee")]
    assert seeds_from(earlier, *field) == ["a", "d", "c", "new"]


@pytest.mark.parametrize(("most", "why"), [(None, "shares no name"), (0, "no games")])
def test_a_file_that_seeds_nobody_is_refused(tmp_path, most, why):
    with pytest.raises(InputError, match=why):
        seeds_from(make_run(tmp_path / "earlier.db", "xy", most=most), *map(entrant, "ab"))


def test_the_bracket_is_drawn_with_byes_points_and_the_champion():
    board, _ = played_out(config(3, EXTRA), higher_name_wins)
    assert draw_bracket(board.schedule.bracket()).splitlines() == [
        "Semi-finals      Final",
        "(1) 00 - bye --- 00 - 0 -+",
        "                         +- 02",
        "(2) 01 --- 0 -+          |",
        "              +- 02 - 4 -+",
        "(3) 02 --- 4 -+",
    ]


@pytest.mark.parametrize("size", range(2, 34))
def test_every_entrant_is_drawn_once_before_any_game(size):
    lines = draw_bracket(schedule_for(config(size, EXTRA)).bracket()).splitlines()
    firsts = sorted(line.split()[1] for line in lines if line.startswith("("))
    assert firsts == [f"{number:02}" for number in range(size)]


def test_users_names_stay_text_and_long_ones_leave_the_drawing_narrow(tmp_path):
    summary = summary_of(make_run(tmp_path / "run.db", [*AWKWARD, "n" * 60 + "team1"], Knockout()))
    lines = draw_bracket(summary.schedule.bracket()).splitlines()
    assert all(line.isprintable() and len(line) <= 80 for line in lines)
    assert any("...nnnteam1 " in line for line in lines)
    assert "(1) [red]x" in overview(tmp_path / "run.db")


def test_the_live_display_leaves_out_finished_rounds_until_the_bracket_fits():
    run = config(16, EXTRA)
    board, _ = played_out(run)
    assert KnockoutReport.progress_view(board, 10).text.startswith("Semi-finals")
    assert KnockoutReport.progress_view(Scoreboard(run), 10).title == "Standings"


def test_spectators_get_the_bracket_and_the_champion():
    schedule = played_out(config(3, EXTRA))[0].schedule
    message = schedule.for_page(Standings(title="", standings=[], crosstable=[]))
    assert message.bracket == schedule.bracket()
    assert message.conclusion.startswith("00 is the champion")


def test_an_unfinished_knockout_has_no_champion_and_ranks_those_still_in_first(tmp_path):
    summary = summary_of(make_run(tmp_path / "run.db", "abcd", Knockout(), most=2))
    report = json.loads("".join(json_report(summary, [])))
    assert "2 of at most 14 games among 4 agents" in summary.headline
    assert (report["champion"], report["standings"][-1]["name"]) == (None, "d")
    assert report["bracket"][-1]["matches"][0]["names"] == ["a", None]


def test_the_gradebook_ranks_by_finish(tmp_path):
    plan = Knockout(seeding=tuple("acdb"))  # b, the second best, meets a at once
    summary = summary_of(make_run(tmp_path / "run.db", "abcd", plan))
    rows = csv.DictReader("".join(gradebook(summary)).lstrip("\ufeff").splitlines())
    assert {row["name"]: row["rank"] for row in rows} == {"a": "1", "c": "2", "b": "3", "d": "4"}

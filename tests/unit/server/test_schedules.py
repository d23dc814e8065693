import random
from collections import Counter
from itertools import combinations, islice

import pytest
from made_up_runs import alternating, make_run, summary_of
from msgspec import structs

from plycourt_protocol.wire.limits import Limits
from plycourt_protocol.wire.records import Fault, GameResult, Usage
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.reports.run_report import report_of
from plycourt_server.reports.tables import standings_table
from plycourt_server.runs import swiss
from plycourt_server.runs.gauntlet import Gauntlet
from plycourt_server.runs.match import Sequential
from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.runs.swiss import Swiss
from plycourt_server.stats.sequential import Verdict
from plycourt_server.tournament.schedule import SavedGames, schedule_for
from plycourt_server.tournament.standings import Tally


def config(size, plan, openings=2, rounds=1):
    entrants = tuple(Entrant(name=f"{n:02}", limits=Limits()) for n in range(size))
    lines = tuple((str(n),) for n in range(openings))
    return RunConfig(game="connect4", entrants=entrants, plan=plan, openings=lines, rounds=rounds)


def result(first, second, winner, id=1, moves=(), opening=(), round=1):
    return GameResult(
        id=id,
        pair=(id + 1) // 2,
        game="connect4",
        first=first,
        second=second,
        round=round,
        opening=list(opening),
        sides=alternating(moves),
        moves=list(moves),
        winner=winner,
        reason="normal",
        faults=[],
        usage=(Usage(), Usage()),
        host="here",
    )


def lower_name_wins(fixture):
    first, second = fixture.first.name, fixture.second.name
    winner = "X" if first < second else "O"
    return result(
        first, second, winner, fixture.id, (*fixture.opening, first), fixture.opening, fixture.round
    )


def play(schedule, outcome=lower_name_wins):
    """Results are held back until the schedule waits for them, and then come shuffled."""
    played, held = [], []
    for fixture in schedule.fixtures():
        if fixture is None:
            schedule.note(held.pop(random.randrange(len(held))))
        else:
            played.append(fixture)
            held.append(outcome(fixture))
    return played


def names(fixture):
    return fixture.first.name, fixture.second.name


@pytest.mark.parametrize("size", [2, 6, 19])
def test_a_round_robin_plays_every_opening_in_both_colours(size):
    schedule = schedule_for(config(size, RoundRobin(), rounds=3))
    games = play(schedule)
    assert [game.id for game in games] == list(range(1, schedule.total + 1))
    counts = Counter((*names(game), game.opening) for game in games)
    assert (len(counts), set(counts.values())) == (size * (size - 1) * 2, {3})
    for a, b in zip(games[::2], games[1::2], strict=True):
        assert (a.pair, a.opening, names(a)) == (b.pair, b.opening, names(b)[::-1])


def test_a_large_field_needs_few_agents_at_a_time():
    games = play(schedule_for(config(60, RoundRobin(), openings=1)))
    warm, launches = [], 0
    for name in (name for game in games for name in names(game)):
        launches += name not in warm
        warm = [*(other for other in warm if other != name), name][-24:]
    assert (len(games), launches < 300) == (3540, True)


def test_a_schedule_is_never_held_whole():
    schedule = schedule_for(config(6, RoundRobin(), rounds=10**12))
    assert schedule.total == 60 * 10**12
    assert next(islice(schedule.fixtures(), 99, None)).id == 100


def test_a_gauntlet_plays_only_the_staff():
    schedule = schedule_for(config(5, Gauntlet(("03", "04"))))
    meetings = Counter(frozenset(names(game)) for game in play(schedule))
    assert meetings == {frozenset((a, b)): 4 for a in ("00", "01", "02") for b in ("03", "04")}
    assert schedule.total == 24


@pytest.mark.parametrize("size", [2, 3, 7, 8, 21, 60])
def test_a_swiss_has_no_rematch_no_second_bye_and_even_colours(size):
    rounds = swiss.max_rounds(size)
    schedule = schedule_for(config(size, Swiss(), openings=1, rounds=rounds))
    games = play(schedule)
    assert len(games) == schedule.total
    assert set(Counter(map(names, games)).values()) == {1}
    firsts, seconds = (Counter(side) for side in zip(*map(names, games), strict=True))
    assert firsts == seconds
    assert len(firsts) == size
    assert set(firsts.values()) <= {rounds, rounds - size % 2}


def test_a_swiss_brings_the_leaders_together_whatever_order_results_come_in():
    runs = [play(schedule_for(config(16, Swiss(), openings=1, rounds=4))) for _ in range(2)]
    tally = Tally()
    for game in runs[0]:
        tally.add(lower_name_wins(game))
    assert runs[0] == runs[1]
    assert [row.name for row in tally.standings() if row.losses == 0] == ["00"]


def test_the_sequential_test_counts_pairs_in_schedule_order():
    plan = Sequential(0, 20, 0.05, 0.05)
    schedule = schedule_for(config(2, plan, openings=200))
    results = [lower_name_wins(fixture) for fixture in schedule.fixtures()]
    for late in reversed(results[1:]):
        schedule.note(late)
    assert schedule.test.pairs == 0
    schedule.note(results[0])
    assert (schedule.test.verdict, schedule.test.pairs) == (Verdict.STRONGER, 53)
    assert list(schedule.fixtures()) == []


def test_a_tie_goes_to_who_beat_the_better_opponents():
    tally = Tally()
    beats = {"ab", "ac", "bd", "da", "cb", "dc"}
    for id, (a, b) in enumerate(combinations("abcd", 2), start=1):
        tally.add(result(a, b, "X" if a + b in beats else "O", 2 * id))
    assert [(row.name, row.points) for row in tally.standings()] == [
        ("d", 2),
        ("a", 2),
        ("b", 1),
        ("c", 1),
    ]


def test_meeting_a_twin_too_narrows_no_interval():
    def margin_of_the_third(field):
        tally = Tally()
        for fixture in play(schedule_for(config(field, RoundRobin(), openings=30))):
            kinds = [min(name, "01") for name in names(fixture)]  # all but 00 play alike
            moves = (*fixture.opening, *kinds)
            game = result(
                *names(fixture), random.Random(str(moves)).choice("XO"), fixture.id, moves
            )
            tally.add(structs.replace(game, usage=(Usage(moves=1), Usage(moves=1))))
        (row,) = (row for row in tally.standings() if row.name == "00")
        return tally.twins(), row.elo_high - row.elo

    assert margin_of_the_third(2)[0] == []
    twins, margin = margin_of_the_third(6)
    assert twins == [["01", "02", "03", "04", "05"]]
    assert margin >= margin_of_the_third(2)[1] - 1e-6


def tally_of(plan, kinds, openings=6, rounds=1):
    """Agents of one kind play alike, and each game is decided by a coin."""

    def outcome(fixture):
        moves = (*fixture.opening, *(kinds[int(name)] for name in names(fixture)))
        winner = random.Random(str(moves)).choice("XO")
        game = result(*names(fixture), winner, fixture.id, moves, fixture.opening, fixture.round)
        return structs.replace(game, usage=(Usage(moves=1), Usage(moves=1)))

    tally = Tally(f"{n:02}" for n in range(len(kinds)))
    for fixture in play(schedule_for(config(len(kinds), plan, openings, rounds)), outcome):
        tally.add(outcome(fixture))
    return tally


def test_twins_are_counted_once_in_a_swiss(monkeypatch):
    tally = tally_of(Swiss(), "aaabbbcc", openings=20, rounds=4)
    assert tally.twins() == [["00", "01", "02"], ["03", "04", "05"], ["06", "07"]]
    margins = [row.elo_high - row.elo for row in tally.standings()]
    monkeypatch.setattr(tally, "twins", list)
    narrow = [row.elo_high - row.elo for row in tally.standings()]
    assert all(margin >= other for margin, other in zip(margins, narrow, strict=True))
    assert sum(margins) > 1.1 * sum(narrow)


def test_agents_that_played_other_games_are_never_twins():
    for number in range(2000):
        assert tally_of(RoundRobin(), [f"a{number}", f"b{number}"], openings=1).twins() == []
    assert tally_of(Swiss(), "abcdefgh", rounds=4).twins() == []


def test_beating_a_bot_that_crashes_makes_no_twins():
    tally = Tally()
    for id, name in enumerate("ab", start=1):
        crash = [Fault(side="O", reason="crash", detail="")]
        game = result(name, "broken", "X", id, "4")
        tally.add(structs.replace(game, faults=crash, usage=(Usage(moves=1), Usage())))
    assert tally.twins() == []


def test_an_anchors_interval_is_that_of_the_difference():
    tally = tally_of(RoundRobin(), "ab", openings=50)
    plain, anchored = (
        {row.name: (row.elo, row.elo_high - row.elo) for row in tally.standings(anchor=anchor)}
        for anchor in (None, "00")
    )
    assert anchored["00"] == (0, 0)
    assert anchored["01"] == pytest.approx((2 * plain["01"][0], 2 * plain["01"][1]), abs=1e-4)


def test_resuming_follows_the_keys_in_whatever_order_the_games_were_scheduled():
    run = config(4, RoundRobin(), rounds=2)
    whole, saved = list(schedule_for(run).fixtures()), SavedGames()
    done = random.Random(1).sample(whole, 25)
    for fixture in done:
        saved.add(lower_name_wins(fixture))
    assert list(schedule_for(run).fixtures(saved)) == [f for f in whole if f not in done]

    turned = structs.replace(run, entrants=run.entrants[::-1])
    games = [*done, *schedule_for(turned).fixtures(saved)]
    assert sorted(game.id for game in games) == [game.id for game in whole]
    assert {(*names(g), g.opening, g.round, g.seeds) for g in games} == {
        (*names(g), g.opening, g.round, g.seeds) for g in whole
    }


@pytest.mark.parametrize(
    ("crasher", "said"),
    [
        ("new", "new is not shown stronger than old: it forfeited all 4 games."),
        ("old", "new beat old, which forfeited all 4 games; that says nothing of strength."),
    ],
)
def test_forfeits_do_not_pass_for_weak_play(tmp_path, crasher, said):
    plan = Sequential(0, 20, 0.05, 0.05)
    summary = summary_of(
        make_run(tmp_path / "run.db", ["new", "old"], plan, rounds=2, crasher=crasher)
    )
    assert report_of(summary).conclusions() == [said]
    table = standings_table(summary.standings)
    assert [row[table.headings.index("Forfeits")] for row in table.rows] == [0, 4]

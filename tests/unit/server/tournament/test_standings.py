import random
from itertools import combinations

import pytest
from made_up_schedules import config, names, play, result
from msgspec import structs

from plycourt_protocol.wire.records import Fault, Usage
from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.runs.swiss import Swiss
from plycourt_server.tournament.schedule import schedule_for
from plycourt_server.tournament.standings import Tally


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

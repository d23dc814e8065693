import json
from collections import Counter

import pytest
from made_up_runs import make_run, overview, summary_of
from made_up_schedules import config, lower_name_wins, names, play

from plycourt_server.reports.as_json import json_report
from plycourt_server.runs import swiss
from plycourt_server.runs.swiss import Swiss
from plycourt_server.tournament.schedule import schedule_for
from plycourt_server.tournament.standings import Tally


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


def test_a_swiss_shows_its_rounds_and_byes(tmp_path):
    path = make_run(tmp_path / "run.db", "abc", Swiss(), rounds=3)
    rounds = json.loads("".join(json_report(summary_of(path), [])))["rounds"]
    assert sorted(each["bye"] for each in rounds) == ["a", "b", "c"]
    assert all({each["bye"], *each["pairs"][0]} == set("abc") for each in rounds)
    cells = {"a": "bye", "b": "#3: 2-0-0", "c": "#2: 2-0-0"}
    assert " ".join(["1 a", *(cells[each["bye"]] for each in rounds)]) in overview(path)

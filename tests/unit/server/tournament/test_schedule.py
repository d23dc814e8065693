import random
from itertools import islice

from made_up_schedules import config, lower_name_wins, names
from msgspec import structs

from plycourt_server.runs.round_robin import RoundRobin
from plycourt_server.tournament.schedule import SavedGames, schedule_for


def test_a_schedule_is_never_held_whole():
    schedule = schedule_for(config(6, RoundRobin(), rounds=10**12))
    assert schedule.total == 60 * 10**12
    assert next(islice(schedule.fixtures(), 99, None)).id == 100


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

from bench.simulated_league import ANCHOR, SimulatedLeague


def settle(league):
    games = []
    while players := league.play():
        games.append(players)
    return games


def settled(*elos):
    league = SimulatedLeague(len(elos) + 1, seed=1)
    for number, elo in enumerate(elos):
        league.submit(f"s{number}", elo)
    settle(league)
    return league


def test_it_idles_once_the_ratings_are_known_and_wakes_for_a_newcomer():
    assert SimulatedLeague(3, seed=1).play() == ()
    league = settled(-100, 100, 300, 500, 700, 900)
    assert league.board.schedule.is_settled
    assert all(abs(league.elo(name) - elo) < 120 for name, elo in league.truth.items())
    assert league.elo(ANCHOR) == 0

    new = league.submit("s0", 800)
    assert league.leaderboard.is_provisional(new)
    games = settle(league)
    assert all(new in players for players in games[:100])
    assert not any("s0 v1" in players for players in games)
    near = [players for players in games[100:] if {"s4 v1", "s5 v1"} & {*players}]
    assert len(near) > 0.7 * len(games[100:])
    assert not league.leaderboard.is_provisional(new)


def test_a_slow_bot_starves_nobody_and_is_not_starved():
    league = settled(0, 50, 100)
    slow = league.submit("s3", 50, seconds=20)
    for _ in range(4):
        league.play()
    quick = league.submit("s0", 50)
    while league.games[quick] < 200:
        league.play()
    assert league.games[slow] <= 8
    settle(league)
    assert league.games[slow] >= 100


def test_a_bot_that_loses_every_game_is_soon_left_alone():
    assert settled(0, 100, -5000).games["s2 v1"] < 120

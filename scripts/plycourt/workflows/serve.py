"""A standing referee, where guests play one another or the house."""

import trio

from plycourt.workflows.entrants import enter
from plycourt_agents.kinds import all_kinds
from plycourt_agents.specs import default_agents
from plycourt_protocol.games import GAMES, parse_game
from plycourt_protocol.games.interface import Game
from plycourt_protocol.limits import Limits
from plycourt_server.entrant import Entrant
from plycourt_server.hall.hosting import Hosting, open_hall
from plycourt_server.hall.terms import House
from plycourt_server.referee.court import open_referee
from plycourt_server.tournament.run import Run

UNFIT_FOR_THE_HOUSE = ("minimax",)  # a baseline to count nodes against, too slow to be an opponent
HINT_LIMITS = Limits(move_time=0.5, grace=5.0)


def open_house(limits: Limits, most_games: int) -> House:
    menu = {name: _house_agents(parse_game(name)) for name in GAMES}
    return House(menu, enter, _adviser, limits, most_games)


async def serve(run: Run, hosting: Hosting, house: House) -> None:
    async with open_referee(run.feed) as referee, open_hall(hosting, run, referee, house):
        await trio.sleep_forever()


def _house_agents(game: Game) -> list[str]:
    textbook = default_agents(game)
    listed = {*UNFIT_FOR_THE_HOUSE, *(agent.partition("+")[0] for agent in textbook)}
    return [*reversed(textbook), *(kind for kind in all_kinds() if kind not in listed)]


def _adviser(game: Game) -> Entrant:
    return enter("alpha-beta,name=adviser", game, HINT_LIMITS)

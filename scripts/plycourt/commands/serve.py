from pathlib import Path

from plycourt.commands.flags import NO_LIMITS, LimitFlags
from plycourt.commands.network_flags import NO_NETWORK, NetworkFlags
from plycourt.display import show_games
from plycourt.files import unused_path
from plycourt.terminal import say
from plycourt.workflows.conduct import alongside
from plycourt.workflows.serve import open_house, serve
from plycourt_protocol.errors import InputError
from plycourt_server.hall.terms import HOUSE_GAMES
from plycourt_server.store.files import create_results, write_results
from plycourt_server.tournament.config import Casual, RunConfig
from plycourt_server.tournament.run import Run

USUAL_PORT = 8765


def run(
    *,
    out: Path | None = None,
    house_games: int = HOUSE_GAMES,
    limits: LimitFlags = NO_LIMITS,
    network: NetworkFlags = NO_NETWORK,
) -> None:
    """Run a standing referee, where bots and people play one another or a house agent.

    Args:
        out: The results file to create; serve-1.db, or the next free name, unless given.
        house_games: How many games against house agents may be under way at once.
    """
    if not 0 <= house_games <= 100:
        raise InputError(f"--house-games: {house_games} is not from 0 to 100")
    house = open_house(limits.parse(), house_games)
    hosting = network.hosting(USUAL_PORT)
    path = out or unused_path("serve", ".db")
    create_results(path, RunConfig(game="", entrants=(), plan=Casual()))
    with write_results(path) as results:
        say(f"Saving games to {path}. Ctrl-C stops the server.")
        alongside(Run(results), lambda run: serve(run, hosting, house), show_games)

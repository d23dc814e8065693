"""`python -m plycourt_agents SPEC`: the process that a referee starts for an agent."""

import os
import sys
from pathlib import Path

from plycourt_agents.adapters.user_files import report_failure
from plycourt_agents.client.connection import join_launcher
from plycourt_agents.client.launched import AgentClient
from plycourt_agents.player import Player
from plycourt_agents.specs import BOT, load_player, parse_agent
from plycourt_protocol.games.interface import Game


def main(text: str, folder: Path) -> None:
    def load(game: Game) -> Player:
        os.chdir(folder)
        spec = parse_agent(text, game)
        if spec.kind == BOT:  # it may lie deeper in its submission, and open files beside it
            os.chdir(spec.files[0].parent)
        return load_player(spec, game)

    client = AgentClient(load)
    with join_launcher() as connection:
        for message in connection:
            if reply := client.answer(message):
                connection.send(reply)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    home = Path.cwd()
    try:
        main(sys.argv.pop(), home)  # taken away, or a bot that reads its arguments would find it
    except (Exception, SystemExit) as error:
        # The referee shows the last line as the cause.
        sys.exit(report_failure(error, home))

"""`python -m plycourt_agents SPEC`: the process that a referee starts for an agent."""

import sys

from plycourt_agents.client import AgentClient
from plycourt_agents.connection import join, launch_address
from plycourt_agents.specs import load_player, parse_agent
from plycourt_protocol.errors import PlycourtError
from plycourt_protocol.messages.playing import Hello


def main(spec: str) -> None:
    url, token = launch_address()
    client = AgentClient(lambda game: load_player(parse_agent(spec, game), game))
    with join(url, Hello(token=token)) as connection:
        for message in connection:
            if reply := client.answer(message):
                connection.send(reply)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1])
    except PlycourtError as error:
        sys.exit(str(error))

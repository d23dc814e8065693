"""A real league, with bots as students write them."""

import csv
from contextlib import contextmanager

from serving import serving

STUDENTS = ("Ada Lovelace", "Björn <b>Ulvæus", "O'Neil, Pat")
SOUND = """\
import random

def choose_move(game, state, limits):
    print("my SECRET plan")
    return random.choice(game.legal_moves(state))
"""
BROKEN = "def choose_move(game, state, limits):\n    return 1 / 0\n"


@contextmanager
def new_league(folder, *flags):
    rows = "".join(f'"{name}";00{number}\r\n' for number, name in enumerate(STUDENTS))
    (folder / "roster.csv").write_text(f"Name;ID\r\n{rows}", encoding="utf-8-sig")
    (folder / "sound.py").write_text(SOUND)
    (folder / "broken.py").write_text(BROKEN)
    usual = ("--game", "tictactoe", "--roster", "roster.csv", "--links", "links.csv")
    with serving(folder, "league", "league.db", *usual, "--concurrency", 1, *flags) as server:
        assert server.url
        yield server


def links_in(folder):
    with (folder / "links.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row["link"] for row in csv.DictReader(file)}


def token_of(link):
    return link.partition("#token=")[2]

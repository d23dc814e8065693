"""`plycourt standalone`: an assignment as one file."""

from pathlib import Path
from typing import Literal

from plycourt.commands.flags import GameFlag
from plycourt.terminal import say
from plycourt.workflows.standalone.writing import write_program
from plycourt_protocol.common import shell


def run(
    *evaluators: str,
    game: GameFlag = "connect4",
    out: Path | None = None,
    program: Literal["play", "study"] | None = None,
    depth: int | None = None,
    reference: str | None = None,
) -> None:
    """Write an assignment as one file that needs only Python.

    Args:
        evaluators: Such as cells or my_eval.py,order=left, as for study. A team's files go into
            the program.
        out: The .py or .ipynb file to create; unless given, one like isolation.py.
        program: The experiment (usual for connect4, or with evaluators), or a game against the
            computer.
        depth: Plies to search. Unless given, it is the whole game on a 3x3 board, or at most 4.
        reference: The opponent in every run; alpha-beta at depth 4 unless given, as for study.
    """
    path, runner = write_program(
        evaluators, game=game, out=out, program=program, depth=depth, reference=reference
    )
    say(f"Wrote {path}. To run it: {runner} {shell.quote(path)}")

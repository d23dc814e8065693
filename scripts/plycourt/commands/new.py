"""`plycourt new`: a bot, an evaluator, a strategy or a game that already works."""

from importlib.resources import files
from pathlib import Path

from plycourt.files import write_new
from plycourt.terminal import out
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.common.text import printable

DEFAULT_FILES = {
    "bot": "my_bot.py",
    "evaluator": "my_eval.py",
    "strategy": "my_strategy.py",
    "game": "my_game.py",
}


def run(kind: str = "bot", file: Path | None = None, /) -> None:
    """Write a bot, an evaluator or a strategy that plays every game; or a game, to start from.

    Args:
        kind: bot; evaluator; strategy, which adds move_gen and deep_enough; or game. A file name
            alone means a bot, unless it has "eval" or "strategy" in it.
        file: The file to create; my_bot.py, my_eval.py, my_strategy.py or my_game.py unless
            given.
    """
    if file is None and kind.lower().endswith(".py"):
        file = Path(kind)
        name = file.name.lower()
        kind = "evaluator" if "eval" in name else "strategy" if "strategy" in name else "bot"
    if (kind := kind.lower()) not in DEFAULT_FILES:
        raise InputError(f"{unknown('kind', kind, DEFAULT_FILES)}, or a file name that ends in .py")
    file = file or Path(DEFAULT_FILES[kind])
    if file.suffix.lower() != ".py":
        raise InputError(f"{file} is not the name of a Python file; end it in .py")
    template = files("plycourt").joinpath("templates", f"{kind}.py.txt")
    write_new(file, template.read_bytes(), private=False)

    agent = shell.quote(str(file) if kind == "bot" else f"alpha-beta+{file}")
    field = f"{agent} random alpha-beta+cells --depth 4"
    if kind == "game":
        field = f"alpha-beta mcts random --game {shell.quote(file)}"
    lines = [
        f"Wrote the {kind} {file}. Next:",
        f"  plycourt check {shell.quote(file)}",
        f"  plycourt tournament {field}",
    ]
    out.print("\n".join(map(printable, lines)), soft_wrap=True)

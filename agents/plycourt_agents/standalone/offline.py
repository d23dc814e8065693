"""A person against the computer, which suggests the person's best move and plays its own."""

import sys
from dataclasses import replace

from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.deepening import Algorithm, Answer, search_to_depth
from plycourt_agents.standalone.dialogue import Dialogue, outlook, say
from plycourt_protocol.games.interface import NOBODY, O, X


def play_against_computer(algorithm: Algorithm, settings: Search, depth: int) -> None:
    """Play one game, with the person as X.

    The suggestions and the computer's moves are perfect if `depth` reaches the end of the game.
    """
    game = settings.game
    dialogue = Dialogue(game, ["Player 1", "Player 2"], people=[X])
    dialogue.begin([])
    try:
        while not game.is_over(dialogue.state):
            best = search_to_depth(algorithm, replace(settings), dialogue.state, depth)
            if game.to_move(dialogue.state) == O:
                dialogue.follow([*dialogue.moves, best.path[0]])
            elif verdict := take_turn(dialogue, best):
                return dialogue.conclude(verdict)
    except (EOFError, KeyboardInterrupt, NotImplementedError):  # a notebook with no input
        say()
        return dialogue.conclude("Stopped")
    winner = game.winner(dialogue.state)
    return dialogue.conclude("Draw" if winner == NOBODY else f"{dialogue.titles[winner]} wins")


def take_turn(dialogue: Dialogue, best: Answer) -> str | None:
    """Suggest a move, and do what the person says. Returns a verdict if that ends the game."""
    dialogue.suggest(best.path[0], outlook(best.proven, len(best.path), best.value, best.depth))
    answer = None
    while answer is None:
        answer = dialogue.understand(read_line(dialogue.prompt()))
    match answer:
        case int(move):
            dialogue.follow([*dialogue.moves, move])
        case "undo" if dialogue.moves:
            dialogue.follow(dialogue.moves[:-2])
        case "undo":
            say("There is no move of yours to take back.")
        case "resign":
            return f"{dialogue.titles[O]} wins; {dialogue.titles[X]} resigned"
        case "quit":
            return "Stopped"
    return None


def read_line(prompt: str) -> str:
    """Ask for a line.

    If it comes from a file, print it, so that the output shows the whole game.
    """
    line = input(prompt).lstrip("\ufeff")
    shown_as_typed = sys.stdin.isatty() or "ipykernel" in sys.modules
    if not shown_as_typed:
        say(line.strip())
    return line

"""Finding agents that play alike, so that a game which several of them repeat is counted once.

A *meeting* is all the games between two agents. Two agents are twins if some meeting of one went
exactly as some meeting of the other, and nothing tells them apart. That is, they played the same
games against any opponent that both have met, and against each other they played the same game in
both colours. So twins are found in a Swiss tournament too, where opponents differ.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from plycourt_protocol.wire.records import GameResult

_HALF = 2**64 - 1


@dataclass(eq=False)
class _Set:
    """Agents that have been found to be twins of one another, or one agent alone."""

    names: list[str]
    signatures: dict[str, int]
    """Their signature against each opponent that any of them has met."""


class Twins:
    """Collects games, and finds the sets of twins among their players.

    It keeps one number, a *signature*, for each agent against each opponent, however many games
    they play. Equal signatures mean the same games.
    """

    def __init__(self) -> None:
        self._signatures: defaultdict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        # For each agent, the opponents whom it has moved against without their forfeiting.
        self._fully_met: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, result: GameResult, line: int) -> None:
        """Count a game. `line` is a 128-bit digest of it, of which each side takes one half."""
        x, o = result.first, result.second
        self._signatures[x][o] += line >> 64
        self._signatures[o][x] += line & _HALF
        # Any two agents look alike against one that crashes at once.
        faulty = {fault.side for fault in result.faults} if result.faults else ()
        if result.usage[0].moves and "O" not in faulty:
            self._fully_met[x].add(o)
        if result.usage[1].moves and "X" not in faulty:
            self._fully_met[o].add(x)

    def sets(self, names: Iterable[str]) -> list[list[str]]:
        """Find the sets of twins, in the order of `names`, which must have everyone who played."""
        set_of = {name: _Set([name], dict(self._signatures[name])) for name in names}
        alike = defaultdict(list)
        for name in sorted(self._fully_met):
            for opponent in sorted(self._fully_met[name]):
                alike[self._signatures[name][opponent]].append(name)
        for candidates in alike.values():
            distinct: list[_Set] = []
            for one in dict.fromkeys(set_of[name] for name in candidates):
                if other := next((other for other in distinct if self._agree(one, other)), None):
                    other.names += one.names
                    other.signatures |= one.signatures
                    set_of |= dict.fromkeys(one.names, other)
                else:
                    distinct.append(one)
        members = defaultdict(list)
        for name, its_set in set_of.items():
            members[its_set].append(name)
        return [names for names in members.values() if len(names) > 1]

    def _agree(self, a: _Set, b: _Set) -> bool:
        of = self._signatures
        if any(b.signatures.get(name, own) != own for name, own in a.signatures.items()):
            return False
        return all(of[x].get(y) == of[y].get(x) for x in a.names for y in b.names)

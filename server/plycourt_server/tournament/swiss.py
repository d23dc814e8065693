"""Pairing one round of a Swiss. Each meeting is played in both colours, so colours balance."""

BYE = ""  # no entrant's name


def max_rounds(entrants: int) -> int:
    """Up to here everyone has yet to meet half the field, so a rematch can always be avoided."""
    return (entrants + 1) // 2


def default_rounds(entrants: int) -> int:
    return min((entrants - 1).bit_length(), max_rounds(entrants))


def pair_off(ranking: list[str], met: set[frozenset[str]]) -> list[tuple[str, str]]:
    """Each meets the nearest below it that it has not met. The lowest without a bye gets one."""

    def may_meet(a: str, b: str) -> bool:
        return frozenset((a, b)) not in met

    pairs: list[tuple[str, str]] = []
    left = [BYE, *ranking] if len(ranking) % 2 else ranking.copy()
    stranded = []
    while left:
        top = left.pop(0)
        candidates = (name for name in (left[::-1] if top == BYE else left) if may_meet(top, name))
        if (other := next(candidates, None)) is None:
            stranded.append(top)
        else:
            left.remove(other)
            pairs.append((top, other))
    # Two who are left over split the lowest pair that they can. Within most_rounds there is one.
    for a, b in zip(stranded[::2], stranded[1::2], strict=True):
        ways = ((pair, c, d) for pair in reversed(pairs) for c, d in (pair, pair[::-1]))
        pair, c, d = next(way for way in ways if may_meet(way[1], a) and may_meet(way[2], b))
        pairs.remove(pair)
        pairs += [(c, a), (d, b)]
    return pairs

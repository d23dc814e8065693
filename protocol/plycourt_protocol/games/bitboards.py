"""Bitboards: sets of squares held in an int, one bit for each square."""

from plycourt_protocol.games.interface import MARKS

_DIGITS_AS_MARKS = str.maketrans("0123", MARKS)


def moves_in(bits: int, order: int = 0, first: int = 0) -> list[int]:
    """The numbers of the bits that are set, lowest first, counted from `first`.

    With an `order`, bit n stands for the nth hexadecimal digit of `order`, counted from the right.
    Compiled code replaces this function with one that builds no list.
    """
    moves = []
    while bits:
        place = (bits & -bits).bit_length() - 1
        moves.append(order >> 4 * place & 15 if order else first + place)
        bits &= bits - 1
    return moves


def marks_by_bit(size: int, x: int, o: int, blocked: int = 0) -> str:
    """One of `MARKS` for each of `size` bits, lowest first."""
    # Reading binary digits as hexadecimal gives every square a digit of its own to add in.
    digits = int(f"{x | blocked:b}", 16) + 2 * int(f"{o | blocked:b}", 16)
    return f"{digits:0{size}x}"[::-1].translate(_DIGITS_AS_MARKS)

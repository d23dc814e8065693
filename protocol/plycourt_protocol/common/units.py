"""Durations and sizes, as users write and read them."""

import re

from plycourt_protocol.common.errors import InputError

SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0}
BYTES = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
LONGEST = 24 * 3600.0
LARGEST = 10**13

_QUANTITY = re.compile(r"\s*(\d{1,15}\.?\d{0,15}|\.\d{1,15})\s*([a-z]*)\s*", re.ASCII)


def parse_duration(text: str, *, allow_zero: bool = False) -> float:
    """Read a duration like `100ms` as seconds. A unit is required, since `100` is ambiguous."""
    match = _QUANTITY.fullmatch(text.lower())
    if match and float(match[1]) == 0 and allow_zero:
        return 0.0
    if match and not match[2]:
        raise InputError(f'"{text}" needs a unit: {match[1]}ms or {match[1]}s')
    if not match or match[2] not in SECONDS:
        raise InputError(f'"{text}" is not a duration; write it like 100ms, 2s or 5m')
    seconds = round(float(match[1]) * SECONDS[match[2]], 9)
    if not 0.001 <= seconds <= LONGEST:
        raise InputError(f'"{text}" is not between 1ms and 24h')
    return seconds


def parse_size(text: str) -> int:
    """Read a size like `500MB` as bytes. A unit is required."""
    match = _QUANTITY.fullmatch(text.lower())
    if match and not match[2]:
        raise InputError(f'"{text}" needs a unit, as in {match[1]}MB')
    if not match or match[2] not in BYTES:
        raise InputError(f'"{text}" is not a size; write it like 500MB or 2GB')
    size = round(float(match[1]) * BYTES[match[2]])
    if not 1000 <= size <= LARGEST:
        raise InputError(f'"{text}" is not between 1kB and 10000GB')
    return size


def format_duration(seconds: float) -> str:
    """Write a duration for people, to three significant figures: `250ms`, `1.5s` or `3min`."""
    if abs(seconds) < 0.9995:
        return f"{_three_figures(round(seconds * 1000, 3))}ms"
    if abs(seconds) < 120:
        return f"{_three_figures(seconds)}s"
    if abs(seconds) < 7200:
        return f"{_three_figures(seconds / 60)}min"
    return f"{_three_figures(seconds / 3600)}h"


def format_size(size: float) -> str:
    """Write a number of bytes for people, to three significant figures: `512B` or `1.5GB`."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if abs(size) >= scale * 0.9995:
            return f"{_three_figures(size / scale)}{unit}"
    return f"{size:.0f}B"


def exact_duration(seconds: float) -> str:
    """Write a duration so that `parse_duration` reads back the same number: `1.2345s`."""
    if seconds < 1:
        return f"{_decimal(seconds * 1000, places=6)}ms"
    return f"{_decimal(seconds, places=9)}s"


def exact_size(size: int) -> str:
    """Write a size so that `parse_size` reads back the same number: `500MB` or `512MiB`."""
    for unit in ("GB", "GiB", "MB", "MiB", "kB", "KiB"):
        if size % BYTES[unit.lower()] == 0:
            return f"{size // BYTES[unit.lower()]}{unit}"
    return f"{_decimal(size / 1000, places=3)}kB"


def _three_figures(number: float) -> str:
    """Round to three significant figures. The format `.3g` alone would write 1000 as `1e+03`."""
    return _decimal(float(f"{number:.3g}"), places=6)


def _decimal(number: float, places: int) -> str:
    """Write a number with at most so many decimal places, and never with an exponent."""
    return f"{number:.{places}f}".rstrip("0").rstrip(".")

"""Durations and sizes, as users write and read them."""

import re

from plycourt_protocol.common.errors import InputError

SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0}
BYTES = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
LONGEST = 24 * 3600.0
LARGEST = 10**13

_QUANTITY = re.compile(r"\s*(\d{1,15}\.?\d{0,15}|\.\d{1,15})\s*([a-z]*)\s*", re.ASCII)


def parse_duration(text: str, *, allow_zero: bool = False) -> float:
    """`100ms` as 0.1 seconds. A unit is required, since `100` could be either."""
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
    """`500MB` as 500,000,000 bytes."""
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
    """Three significant figures, in a form that `parse_duration` reads."""
    if seconds < 0.9995:
        return f"{round(seconds * 1000, 3):.3g}ms"
    if seconds < 120:
        return f"{seconds:.3g}s"
    return f"{seconds / 60:.3g}min" if seconds < 7200 else f"{seconds / 3600:.3g}h"


def format_size(size: float) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if abs(size) >= scale * 0.9995:
            return f"{size / scale:.3g}{unit}"
    return f"{size:.0f}B"

"""What a chart shows, as data. `plotting` draws it, and is loaded only when that is needed."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple


class Series(NamedTuple):
    """One named line, or one set of bars."""

    name: str
    values: Sequence[float | None]
    """There is one value for each of the panel's ticks."""
    errors: Sequence[float | None] | None = None
    """Half the width of each value's interval."""


class Panel(NamedTuple):
    """One pair of axes, with the series that are drawn on it."""

    kind: Literal["bars", "lines", "curves"]
    """Curves are lines of many points, which have positions but no ticks."""
    title: str
    ticks: Sequence[str]
    series: Sequence[Series]
    show: Callable[[float], str] = "{:,.10g}".format
    x_label: str = ""
    log: bool = False
    positions: Sequence[float] | None = None
    """Where the ticks of a line chart stand; evenly spaced unless given."""

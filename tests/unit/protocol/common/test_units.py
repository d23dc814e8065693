import pytest

from plycourt_protocol.common.units import format_duration, format_size


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0, "0ms"),
        (0.00005, "0.05ms"),
        (0.9999, "1s"),
        (90, "90s"),
        (600, "10min"),
        (999.9 * 3600, "1000h"),
        (12_345 * 3600, "12300h"),
        (-2.5, "-2.5s"),
    ],
)
def test_a_duration_has_three_figures_and_no_exponent(seconds, text):
    assert format_duration(seconds) == text


@pytest.mark.parametrize(
    ("size", "text"),
    [
        (12, "12B"),
        (999_900, "1MB"),
        (153_400_000, "153MB"),
        (999_600_000_000, "1000GB"),
        (10**12, "1000GB"),
        (10**13, "10000GB"),
    ],
)
def test_a_size_has_three_figures_and_no_exponent(size, text):
    assert format_size(size) == text

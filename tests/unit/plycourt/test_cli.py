import re

import pytest
from rich.console import Console

from plycourt.cli import COMMANDS, build_app


def help_of(command, width):
    console = Console(width=width, color_system=None, legacy_windows=False)
    with console.capture() as captured:
        build_app()([command, "--help"], console=console)
    return captured.get()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_breaks_no_paragraph_where_there_is_room(command):
    shown = help_of(command, width=2000)
    assert "Usage:" in shown
    assert not re.findall(r"(?m)^│ {8,}\S.*?(?=  )", shown), "a flag's help is on two lines"


def test_help_is_wrapped_to_a_narrow_terminal_and_keeps_its_text():
    shown = help_of("analyze", width=80)
    assert max(map(len, shown.splitlines())) == 80
    assert "[[3,12,8],[2,4,6],[14,5,2]]" in shown

from pathlib import PureWindowsPath

import pytest

from plycourt_protocol.common import shell


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shell, "WINDOWS", True)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (PureWindowsPath("runs/first.db"), r"runs\first.db"),
        ("my run.db", '"my run.db"'),
        ("O'Neil.py", '"O\'Neil.py"'),
        ("engine,depth=3", '"engine,depth=3"'),
        ("ws://lab:1/?a&b", '"ws://lab:1/?a&b"'),
        ('stdio:"my bot.exe"', '"stdio:""my bot.exe"""'),
        ("my bots\\", '"my bots\\\\"'),
        ("", '""'),
    ],
)
def test_windows_gets_the_quotes_that_its_shells_remove(windows, word, quoted):
    assert shell.quote(word) == quoted


@pytest.mark.parametrize("mark", "\"'")
def test_on_windows_a_command_loses_its_quotes_and_keeps_its_backslashes(windows, mark):
    command = r"|C:\Program Files\java.exe| \\lab\bots\a.jar --book=|my book| #1".replace("|", mark)
    words = [r"C:\Program Files\java.exe", r"\\lab\bots\a.jar", "--book=my book", "#1"]
    assert shell.split(command) == words


def test_elsewhere_both_go_by_the_posix_shell():
    assert shell.join(["sh", "my bot.sh", "$x"]) == "sh 'my bot.sh' '$x'"
    assert shell.split(r"sh my\ bot.sh '$x' #1") == ["sh", "my bot.sh", "$x", "#1"]

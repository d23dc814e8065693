from pathlib import Path

import pytest
from user_files import bot, write

from plycourt.cli import build_app
from plycourt.workflows.runs.tournament import configure, find_openings
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game

pytestmark = pytest.mark.usefixtures("here")


def parsed(*words):
    _, bound, _ = build_app().parse_args(["tournament", *words], exit_on_error=False)
    return bound.args, bound.kwargs


def test_every_flag_is_a_key_with_the_same_effect():
    arguments = build_app()["tournament"].assemble_argument_collection()
    flags = [a for a in arguments if a.name.startswith("--") and not a.children]
    assert {"--game", "--move-time", "--json", "--staff", "--port"} <= {a.name for a in flags}
    switches = (bool, bool | None)
    values = {
        a.name: "true" if a.hint in switches else str(n) for n, a in enumerate(flags, start=100)
    }
    write({"t.toml": "\n".join(f"{name[2:]} = {value}" for name, value in values.items())})
    assert parsed("t.toml") == parsed(*(f"{name}={value}" for name, value in values.items()))


def test_the_command_line_wins_even_with_a_default_value_and_adds_its_agents():
    write({"t.toml": 'agents = ["a", "b"]\nseed = 9\ndepth = 3\nnodes = 5\nstaff = ["x", "y"]'})
    typed = ("--seed", "1", "--depth", "4", "--staff", "z")
    assert parsed("c", "t.toml", *typed) == parsed("a", "b", "c", "--nodes", "5", *typed)


def test_paths_start_from_the_file_and_typed_ones_from_here(tmp_path):
    agents = '["a.py", "alpha-beta+e.py", "cmd:sh a.py", "class"]'
    write({"cup/t.toml": f'agents = {agents}\nopenings = "o.txt"\nout = "r.db"', "b.py": bot()})
    write({"cup/a.py": bot(), "cup/e.py": "", "cup/class/c.py": bot(), "cup/o.txt": "44"})
    agents, flags = parsed("cup/t.toml", "b.py")
    config = configure(agents, openings=flags["openings"])
    folders = [Path(entrant.files.folder).relative_to(tmp_path) for entrant in config.entrants]
    assert list(map(str, folders)) == ["cup", "cup", "cup", "cup/class", "."]
    assert (config.openings, flags["out"]) == ((("4", "4"),), Path("cup/r.db"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_in_other_spellings_reads_the_same(encoding):
    text = 'Agents = "José.py"\r\n\r\nMove_Time = "1s"\r\nrounds = 2.0\r\nseed = "3"\r\njson = 1'
    write({"T.TOML": text.encode(encoding)})
    flags = ("--move-time=1s", "--rounds=2", "--seed=3", "--json")
    assert parsed("T.TOML") == parsed("José.py", *flags)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("move-tiem = '1s'", 't.toml: unknown setting "move-tiem"; did you mean "move-time"'),
        ("seed = 1.5", "seed must be a whole number, not 1.5"),
        ("rounds = true", "rounds must be a whole number, not True"),
        ("game = ['a']", "game must be text"),
        ("[[agents]]\nname = 'a'", "agents must be text, or a list"),
        ("move-time = '1s'\nmove_time = '2s'", "the same setting"),
        ("[limits]\ndepth = 2", r"remove the heading \[limits\]"),
        ("\nmove-time = 100ms", r"line 2.*\n  move-time = 100ms\n.*in straight quotes"),
        ('out = "C:\\runs\\x.db"', "Write paths with /"),
        ("# nothing", "holds no settings"),
    ],
)
def test_a_faulty_file_is_explained(text, message):
    write({"t.toml": text})
    with pytest.raises(InputError, match=message):
        parsed("t.toml")


@pytest.mark.parametrize(
    "text",
    [
        "4453 # the usual\n\n1 2 7 6",
        "\ufeffsep=;\r\nMoves;;;\r\n4;4;5;3\r\n;;;\r\n1;2;7;6\r\n",
        "```text\n4453\n1276\n```",
    ],
)
def test_openings_are_read_as_people_save_them(text):
    write({"o.txt": text})
    assert find_openings(parse_game("connect4"), "o.txt", 1) == (tuple("4453"), tuple("1276"))


def test_a_spreadsheets_error_is_not_taken_for_a_comment():
    write({"o.txt": "4,4,5,3\n1,2,#N/A,6"})
    with pytest.raises(InputError, match="line 2: move 3"):
        find_openings(parse_game("connect4"), "o.txt", 1)

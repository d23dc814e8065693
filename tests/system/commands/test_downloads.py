"""A class's work as the platforms give it. Every name and bot here is invented."""

import json
import stat
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipInfo

import pytest
from user_files import bot, write, zipped

from plycourt.workflows.entrants import EntryOptions, enter_all
from plycourt.workflows.entrants.submissions import archives
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.limits import Limits

pytestmark = pytest.mark.usefixtures("here")

BOT = bot()
HELPED = "from helper import pick\n" + bot("return pick(game.legal_moves(state))")
HELPER = "def pick(moves):\n    return moves[-1]\n"
STARTER = bot("raise NotImplementedError")
FORK = b"\0\5\26\7\0\2\0\0Mac OS X"


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# My bot"}, *code]})


CANVAS = {
    "abelann_101_9001_bot-1.py": BOT,
    "okoyebo_LATE_102_9002_bot.py": ("# café\n" + BOT).replace("\n", "\r\n").encode("cp1252"),
    "chency_103_9003_bot-2.py": HELPED,
    "chency_103_9004_helper-2.py": HELPER,
    "diazdi_104_9005_hw.zip": zipped({"hw/bot.py": BOT, "__MACOSX/hw/._bot.py": FORK}),
    "eideed_105_9006_Untitled.ipynb": notebook("!pip install numpy", BOT, "play_a_trial_game()"),
    "foxflo_106_9007_bot.py.txt": BOT.encode("utf-16"),
    "guptagi_107_9008_Bot (1).PY": BOT,
    "hallhu_108_9009_report.pdf": "%PDF-1.4",
    "__MACOSX/._abelann_101_9001_bot-1.py": FORK,
}
MOODLE = {
    "Zoe\u0308 Abel_201_assignsubmission_file_/my bot v2.py": BOT,
    "Okoye, Bo_202_assignsubmission_file/hw/bot.py": HELPED,
    "Okoye, Bo_202_assignsubmission_file/hw/helper.py": HELPER,
    "Okoye, Bo_202_assignsubmission_onlinetext/onlinetext.html": "<p>See the file.</p>",
    "Cy Chen_203_assignsubmission_file_/bot.py": BOT,
    "Cy Chen_203_assignsubmission_file_/old/bot.py": "not Python",
    "Cy Chen_204_assignsubmission_file_hw.zip": zipped({"bot.py": BOT}),
}
GRADESCOPE = {
    "assignment_1_export/submission_301/bot.py": BOT,
    "assignment_1_export/submission_302/mine.py": BOT,
    "assignment_1_export/submission_metadata.yml": """\ufeff---
submission_301:
  :submitters:
  - :name: Zoë Abel
    :sid: 0042
    :email: abel@example.org
  - :name: Bo Okoye
    :sid:
    :email: okoye@example.org
  :created_at: 2026-10-01 12:00:00.000000000 Z
  :score: 0.0
submission_303:
  :submitters:
  - :name: No
    :sid: '7'
""".replace("\n", "\r\n"),
}
CLASSROOM = {
    "hw-3-ann/bot.py": STARTER,
    "hw-3-ann/my_solution.py": BOT,
    "hw-3-bo-o/src/bot.py": HELPED.replace("helper", "src.helper"),
    "hw-3-bo-o/src/helper.py": HELPER,
    "hw-3-cy/player/bot.py": HELPED.replace("helper", ".helper"),
    "hw-3-cy/player/helper.py": HELPER,
    "hw-3-cy/player/__init__.py": "from .bot import choose_move",
    "hw-3-cy/tests/test_bot.py": "from player import choose_move",
    "hw-3-cy/.git/HEAD": "ref: refs/heads/main",
    "hw-3-di/README.md": "Nothing pushed.",
}
NOTHING = "it holds no Python file, only "
DOWNLOADS = {
    "canvas": (
        CANVAS,
        [
            ("abelann", "101", False, "bot.py"),
            ("chency", "103", False, "bot.py"),
            ("diazdi", "104", False, "hw/hw/bot.py"),
            ("eideed", "105", False, "Untitled.py"),
            ("foxflo", "106", False, "bot.py"),
            ("guptagi", "107", False, "Bot.PY"),
            ("hallhu", "108", False, NOTHING + "report.pdf"),
            ("okoyebo", "102", True, "bot.py"),
        ],
    ),
    "moodle": (
        MOODLE,
        [
            ("Cy Chen (203)", "203", None, "bot.py"),
            ("Cy Chen (204)", "204", None, "hw/bot.py"),
            ("Okoye, Bo", "202", None, "hw/bot.py"),
            ("Zoë Abel", "201", None, "my bot v2.py"),
        ],
    ),
    "gradescope": (
        GRADESCOPE,
        [
            ("Zoë Abel", "0042", None, "bot.py"),
            ("Bo Okoye", "okoye@example.org", None, "bot.py"),
            ("submission_302", "302", None, "mine.py"),
            ("No", "7", None, "it is empty"),
        ],
    ),
    "classroom": (
        CLASSROOM,
        [
            ("hw-3-ann", "ann", None, "my_solution.py"),
            ("hw-3-bo-o", "bo-o", None, "src/bot.py"),
            ("hw-3-cy", "cy", None, "player/bot.py"),
            ("hw-3-di", "di", None, NOTHING + "README.md"),
        ],
    ),
}


def entered(text, options=None):
    lineup = enter_all([text], parse_game("connect4"), Limits(), options)
    return {entrant.name: entrant for entrant in lineup.players}


def roll(text):
    """Each student, with their main file or else their problem."""
    entrants = entered(text).values()
    return [
        (s.name, s.id, s.late, e.problem or e.files.names[0]) for e in entrants for s in e.students
    ]


def sources(text, name):
    """The text of each file of the entrant with this name."""
    options = EntryOptions()
    files = options.file_store.files_in(entered(text, options)[name].digest)
    return {file.name: file.content.decode() for file in files}


@pytest.mark.parametrize("platform", DOWNLOADS)
def test_each_student_is_found_whether_it_is_zipped_wrapped_or_unpacked(platform, caplog):
    files, students = DOWNLOADS[platform]
    inside = {f"all/{name}": content for name, content in files.items()}
    write({"all.zip": zipped(files), "Wrapped.ZIP": zipped(inside), **inside})
    assert roll("all.zip") == roll("Wrapped.ZIP") == roll("all") == students
    assert caplog.text == ""


def test_all_who_have_a_bot_play(plycourt):
    write({f"{name}.zip": zipped(files) for name, (files, _) in DOWNLOADS.items()})
    flags = ("--staff", "random", "--game", "tictactoe", "--openings", 0, "--json")
    run = json.loads(plycourt("tournament", *Path().glob("*.zip"), *flags).stdout)
    forfeits = {row["name"] for row in run["standings"] if row["forfeits"]}
    assert (len(run["standings"]), forfeits) == (20, {"hallhu", "No", "hw-3-di"})


def test_of_two_uploads_to_canvas_the_newer_plays_and_a_number_that_is_meant_stays():
    reads = "open('weights-2.txt')\n" + BOT
    write({"c/a_1_1001_bot.py": "old", "c/a_1_1002_bot-1.py": BOT, "c/b_2_1003_bot.py": reads})
    write({"c/b_2_1004_weights-2.txt": ""})
    found = entered("c")
    assert sources("c", "a")["bot.py"] == BOT
    assert found["b"].files.names == ("bot.py", "weights-2.txt")


def test_plain_names_with_numbers_in_them_are_not_taken_for_canvass():
    write({"c/ann_2026_1001_v1.py": BOT, "c/bo_2026_1002_v1.py": BOT})
    assert list(entered("c")) == ["ann_2026_1001_v1", "bo_2026_1002_v1"]


@pytest.mark.parametrize(
    ("cells", "files"),
    [
        (
            ["%%writefile submission.py\ndef agent(obs, config): return 0", "env.run([agent])"],
            {"submission.py": "def agent(obs, config): return 0\n"},
        ),
        (
            ["%%bash\nls -l", "%matplotlib inline\n" + bot("return N"), "plot()", "N = 3"],
            {"n.py": "pass\n" + bot("return N") + "\n\nN = 3\n"},
        ),
        (["%%writefile ../../out.py\n" + BOT], {"out.py": BOT + "\n"}),
    ],
    ids=["writes a file", "magics and trials", "writes elsewhere"],
)
def test_a_notebook_is_the_code_that_it_defines(cells, files):
    write({"c/n.ipynb": notebook(*cells), "c/other.py": BOT})
    assert sources("c", "n") == files


def entry(name, **fields):
    info = ZipInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else {"bot.py": BOT})


BAD_CONTENTS = {
    "climbs": ({"../../../planted.py": BOT}, "leads out of its folder"),
    "climbs on Windows": ({"a\\..\\..\\..\\planted.py": BOT}, "leads out of its folder"),
    "another drive": ({"a/D:planted.py": BOT}, "leads out of its folder"),
    "link": ({entry("x", external_attr=stat.S_IFLNK << 16): "../ann"}, "x is a link"),
    "many": (dict.fromkeys(map(str, range(1001)), ""), "over the limit of 1,000 files and 100MB"),
    "large": ({"zeros": lambda: bytes(101 * 10**6)}, "over the limit of 1,000 files and 100MB"),
    "long source": ({"big.py": lambda: "x=1\n" * 1_300_000}, "over 5MB of Python source"),
    "deep": ({"a/" * 31 + "x": ""}, "nested more than 30 deep"),
    "bzip2": ({entry("x", compress_type=ZIP_BZIP2): ""}, "other than the usual, Deflate"),
}


@pytest.mark.parametrize("fault", BAD_CONTENTS)
@pytest.mark.parametrize("where", ["their own zip file", "the download"])
def test_a_bad_archive_costs_only_its_own_student(here, fault, where):
    files, why = BAD_CONTENTS[fault]
    files = {name: content() if callable(content) else content for name, content in files.items()}
    own = {"eve/hw.zip": zipped({"bot.py": BOT} | files)}
    if where == "the download":
        own = {_under("eve/", name): content for name, content in files.items()}
    write({"class.zip": zipped({"ann/bot.py": BOT, **own, "zed/bot.py": BOT})})
    problems = {name: entrant.problem for name, entrant in entered("class.zip").items()}
    assert why in problems.pop("eve")
    assert problems == {"ann": None, "zed": None}
    assert list(here.parent.rglob("planted.py")) == []


def _under(folder, name):
    if isinstance(name, str):
        return folder + name
    kept = {field: getattr(name, field) for field in ("external_attr", "compress_type")}
    return entry(folder + name.filename, **kept)


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("hw.zip", nested(2), None),
        ("hw.zip", nested(3), "its zip files are nested more than 3 deep"),
        ("hw.zip", nested(0)[:-30], "hw.zip is refused: it is damaged, or no zip file"),
        ("hw.zip", zipped({"/planted.py": BOT}), "the path /planted.py leads out of its folder"),
        ("hw.ipynb", BOT, "hw.ipynb is damaged, or no notebook"),
        ("hw.rar", "Rar!", NOTHING + "hw.rar"),
    ],
    ids=["nested", "too nested", "cut short", "absolute", "no notebook", "rar"],
)
def test_what_cannot_be_opened_is_that_students_problem(name, content, why):
    write({"c/ann_1_1001_bot.py": BOT, f"c/eve_2_1002_{name}": content})
    ann, eve = entered("c").values()
    assert ann.problem is None
    assert (eve.problem is None) if why is None else why in eve.problem


def test_a_download_that_is_unfit_as_a_whole_is_refused(monkeypatch):
    write({"cut.zip": zipped(CANVAS)[:-30], "empty.zip": zipped({}), "all.zip": zipped(CANVAS)})
    with pytest.raises(InputError, match=r"cut\.zip is refused: it is damaged"):
        entered("cut.zip")
    with pytest.raises(InputError, match=r"empty\.zip"):
        entered("empty.zip")
    monkeypatch.setattr(archives, "MAX_DOWNLOAD_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1"):
        entered("all.zip")


def test_a_zip_file_of_one_project_is_one_bot():
    write({"ann.zip": zipped({"hw/bot.py": HELPED, "hw/helper.py": HELPER, "hw/.venv/x.py": ""})})
    assert {name: e.files.names for name, e in entered("ann.zip").items()} == {
        "ann": ("bot.py", "helper.py")
    }


def test_a_later_download_adds_the_late_and_offers_to_replay_the_resubmitted(plycourt):
    first = {"ann_1_1001_bot.py": BOT, "bo_2_1002_bot.py": "broken("}
    second = {"ann_1_1001_bot.py": BOT, "bo_2_1003_bot-1.py": BOT, "cy_LATE_3_1004_bot.py": BOT}
    write({"first.zip": zipped(first), "second.zip": zipped(second)})
    flags = ("--staff", "random", "--game", "tictactoe", "--openings", 0, "--out", "run.db")
    plycourt("tournament", "first.zip", *flags)
    said = plycourt("resume", "run.db", "--add", "second.zip").stderr
    assert "adding cy" in said
    assert "bo has handed in other files; to play those, add --replay bo" in said
    done = plycourt("resume", "run.db", "--add", "second.zip", "--replay", "bo", "--json")
    assert json.loads(done.stdout)["reasons"] == {"normal": 6}

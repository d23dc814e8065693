import pytest

from plycourt.workflows.league.roster import read_roster
from plycourt_protocol.common.errors import InputError

CLASS = [("José Núñez", "007"), ("Neil, Pat", "012")]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return [(student.name, student.id) for student in read_roster(tmp_path / "roster.csv")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('name,id\nJosé Núñez,007\n"Neil, Pat",012', "utf-8"),
        ("sep=;\r\nName;ID\r\nJosé Núñez;007\r\nNeil, Pat;012\r\n;\r\n", "cp1252"),
        ("Student ID\tFull Name\r\n007\tJosé Núñez\r\n\r\n012\tNeil, Pat\r\n", "utf-16"),
        ('CS 440\n\nNAME, id\n José\xa0 Núñez\u200e, 007\n"Neil, Pat",012\n', "utf-8-sig"),
        ('Student,ID\n  Points Possible,\nJosé Núñez,007\n"Neil, Pat",012\n', "utf-8"),
    ],
)
def test_a_roster_as_spreadsheets_save_it(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == CLASS


def test_names_in_two_columns_or_in_a_plain_list(tmp_path):
    assert read(tmp_path, "First name,Surname,ID number\nAda,Lovelace,1\n") == [
        ("Ada Lovelace", "1")
    ]
    persian = "علی\u200cنقی"
    assert read(tmp_path, f"name\nNeil, Pat\n{persian}\n") == [("Neil, Pat", None), (persian, None)]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("Ada\nPat\n", "no column headed `name`"),
        ("name\n", "from 1 to 1,000"),
        ("name\nAda\nAda\n", "add a column `id`"),
        ("name,id\nAda,1\nPat,1\n", "the id 1 to 2 students"),
        ("name,id\nAda,1\n,2\n", "line 3 needs a name"),
        ("name,id\nNeil, Pat,1\n", "line 2 has more cells"),
        ("name\n\x1b[31mAda\n", "line 2 needs a name"),
    ],
)
def test_a_roster_that_could_lose_a_student_is_refused(tmp_path, text, error):
    with pytest.raises(InputError, match=error):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("name,id\n" + "Ada,1\n" * 600_000, "more than the limit of 10,000 lines"),
        ("name\n" + "Ada\n" * 1001 + "\x1b", "from 1 to 1,000 students"),
        ("Ada," * 2_000_000, "line 1 is longer than the limit of 100,000 characters"),
    ],
    ids=["lines", "students", "one line"],
)
def test_too_large_a_roster_is_refused_before_the_rest_is_read(tmp_path, text, error):
    with pytest.raises(InputError, match=error):
        read(tmp_path, text)


def test_a_full_class_with_a_spreadsheets_empty_rows(tmp_path):
    rows = "".join(f"Student {number},{number}\n" for number in range(1000))
    assert len(read(tmp_path, f"name,id\n{rows}" + ",\n" * 1_000_000)) == 1000

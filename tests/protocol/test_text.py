import pytest

from plycourt_protocol.text import decode_text

TEXTS = [
    "",
    "44",
    "é",
    "À\u2013É",
    "4\xa04\xa05",
    "X · O\n· · ·\n",
    "\u201c4453\u201d costs €5",
    "1\n" * 200_000 + "Zoë",
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode_text(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_one_bad_byte_spoils_only_itself(encoding):
    assert decode_text("Zoë, José # ".encode(encoding) + b"\xe9\n") == "Zoë, José # \ufffd\n"

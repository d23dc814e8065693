import pytest

from plycourt_protocol.common.text import decode_text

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


def test_a_byte_that_no_encoding_has_spoils_only_itself():
    assert decode_text(b"Zo\xeb \x81 4453") == "Zoë \ufffd 4453"

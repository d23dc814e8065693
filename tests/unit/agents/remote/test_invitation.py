import pytest
import trustme

from plycourt_agents.remote.invitation import read_invitation
from plycourt_protocol.common.errors import InputError


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("PLYCOURT_TOKEN", raising=False)


@pytest.mark.parametrize(
    ("text", "url", "token"),
    [
        ("ws://127.0.0.1:9/#token=abc", "ws://127.0.0.1:9", "abc"),
        ("https://lab.example/court/#token=abc", "wss://lab.example/court/", "abc"),
        (" 'HTTP://localhost:9/'\r\n", "ws://localhost:9", None),
        ("<wss://[::1]:9#token=abc>", "wss://[::1]:9", "abc"),
        ("lab:9", "ws://lab:9", None),
        ("lab", "ws://lab:8765", None),
    ],
)
def test_every_form_of_address_is_read(text, url, token):
    assert read_invitation(text)[:2] == (url, token)


def test_a_friends_link_from_the_web_page_holds_a_code():
    assert read_invitation("http://lab:9/#join=123&token=abc")[:3] == ("ws://lab:9", "abc", "123")


def test_the_invitations_token_beats_the_environments(monkeypatch):
    monkeypatch.setenv("PLYCOURT_TOKEN", "mine\n")
    assert read_invitation("lab:9").token == "mine"
    assert read_invitation("lab:9/#token=abc").token == "abc"


@pytest.mark.parametrize("text", ["", "ftp://lab", "lab:port", "lab:99999", "ws://[", "my lab:9"])
def test_a_wrong_address_is_refused_without_showing_its_token(text):
    with pytest.raises(InputError, match="is no address") as refusal:
        read_invitation(f"{text}#token=secret")
    assert "secret" not in str(refusal.value)


def test_a_certificate_to_trust_means_tls(tmp_path):
    ca = tmp_path / "ca.pem"
    with pytest.raises(InputError, match="cannot read"):
        read_invitation("lab:9", ca)
    ca.write_text("no certificate")
    with pytest.raises(InputError, match="holds no PEM certificate"):
        read_invitation("lab:9", ca)
    trustme.CA().cert_pem.write_to_path(ca)
    assert read_invitation("lab:9", ca).url == "wss://lab:9"
    with pytest.raises(InputError, match="has no TLS"):
        read_invitation("ws://lab:9", ca)

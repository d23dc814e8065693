"""Who gets in. No socket is opened."""

from types import SimpleNamespace

import pytest

from plycourt_protocol.wire.messages.playing import Hello
from plycourt_server.hosting.admission import AccessTokens, Admission, Quotas
from plycourt_server.network.address import MAX_CONNECTIONS
from plycourt_server.network.connection import Refusal
from plycourt_server.network.occupancy import Occupancy


def welcome_for(token, role="spectator"):
    spectators = SimpleNamespace(admit=lambda link, welcome: welcome)
    tokens = AccessTokens(guest="guests", organiser="mine", spectator="watchers")
    admission = Admission(Occupancy(100), tokens, spectators)
    return admission.admit(None, Hello(role=role, token=token))


@pytest.mark.parametrize(("token", "why"), [(None, "is needed"), ("other", "not known")])
def test_a_pass_is_needed(token, why):
    with pytest.raises(Refusal, match=why):
        welcome_for(token)


@pytest.mark.parametrize(("token", "organiser"), [("guests", False), ("mine", True)])
def test_the_pass_to_share_is_always_the_guests(token, organiser):
    welcome = welcome_for(token)
    assert (welcome.organiser, welcome.token) == (organiser, "guests")


def test_a_spectators_token_leads_to_no_better_one():
    welcome = welcome_for("watchers")
    assert (welcome.organiser, welcome.token, welcome.spectator_token) == (False, None, "watchers")


def test_a_pass_is_no_seat_in_a_tournament():
    with pytest.raises(Refusal, match="only invited players"):
        welcome_for("mine", role="player")


def test_the_default_limits_are_those_of_the_docs():
    quotas = Quotas(MAX_CONNECTIONS)
    kinds = (quotas.of_person("token"), quotas.of_spectators, quotas.of_guests)
    assert [[quota.limit for quota in kind] for kind in kinds] == [[16], [1000, 1500], [1500]]

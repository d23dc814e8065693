"""Running the real command as root, and as an ordinary user."""

import os
import shutil
from contextlib import ExitStack

import pytest
from accounts import ORDINARY, open_account


@pytest.fixture(autouse=True, scope="module")
def _needs_bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")


@pytest.fixture(scope="module", params=["root", "ordinary user"])
def new_account(request):
    """A function that gives an `Account` with an empty folder."""
    is_root = os.geteuid() == 0
    if request.param == "root" and not is_root:
        pytest.skip("needs root")
    uid = ORDINARY if is_root and request.param != "root" else None
    with ExitStack() as accounts:
        yield lambda: accounts.enter_context(open_account(uid))


@pytest.fixture
def account(new_account):
    return new_account()

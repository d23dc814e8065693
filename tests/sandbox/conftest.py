"""Running the real command as root, and as an ordinary user."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import PLYCOURT, ROOT

ORDINARY = 54321  # it need be nobody's account


class Account:
    """Somebody who runs Plycourt, in a folder of their own."""

    def __init__(self, folder, becomes):
        self.folder, self._becomes = folder, becomes
        self.prefix = _as_ordinary_user() if becomes else []

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content)

    def start(self, *command, **options):
        for path in (self.folder, *self.folder.rglob("*")) if self._becomes else ():
            os.chown(path, ORDINARY, ORDINARY, follow_symlinks=False)
        own = {"HOME": self.folder / "home", "PLYCOURT_CACHE": self.folder / "cache"}
        env = os.environ | own | {"COURSE_PASSWORD": "private"}
        return subprocess.Popen(
            [*self.prefix, *map(str, command)], cwd=self.folder, env=env, text=True, **options
        )

    def plycourt(self, *args):
        with self.start(*PLYCOURT, *args, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            shown, said = run.communicate(timeout=200)
        assert run.returncode == 0, said
        return shown


def _as_ordinary_user():
    """Python and the checkout may be in private folders; a mount namespace opens the way."""
    needed = {Path(place).resolve() for place in (*ROOT.glob("*/"), sys.prefix, sys.base_prefix)}
    shut = {p for place in needed for p in place.parents if not p.stat().st_mode & 0o001}
    mounts = [word for place in sorted(shut) for word in ("--tmpfs", place)]
    for place in sorted(place for place in needed if not shut.isdisjoint(place.parents)):
        mounts += ["--dir", place.parent, "--bind", place, place]
    user = (f"--reuid={ORDINARY}", f"--regid={ORDINARY}", "--clear-groups")
    return ["bwrap", "--dev-bind", "/", "/", *mounts, "setpriv", *user]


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
    with ExitStack() as folders:
        yield lambda: Account(
            Path(folders.enter_context(tempfile.TemporaryDirectory())),  # pytest's is root's alone
            becomes=is_root and request.param != "root",
        )


@pytest.fixture
def account(new_account):
    return new_account()

"""Running commands as another real account on this machine, which takes root and bubblewrap."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import PLYCOURT, ROOT

ORDINARY = 54321  # a user id, which need be nobody's account
ANOTHER = 54322


class Account:
    """Somebody who runs Plycourt in a folder of their own: `uid`, or with None whoever tests."""

    def __init__(self, folder, uid):
        self.folder, self.uid = folder, uid
        self.prefix = [] if uid is None else _becoming(uid)

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content)

    def start(self, *command, **options):
        """Whatever the test has put in their folder becomes theirs first."""
        if self.uid is not None:
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, self.uid, self.uid, follow_symlinks=False)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
        own = {"HOME": self.folder / "home", "PLYCOURT_CACHE": self.folder / "cache"}
        env = inherited | own | {"COURSE_PASSWORD": "private"}
        return subprocess.Popen(
            [*self.prefix, *map(str, command)], cwd=self.folder, env=env, text=True, **options
        )

    def run(self, *command):
        with self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            shown, said = process.communicate(timeout=200)
        return subprocess.CompletedProcess(command, process.returncode, shown, said)

    def plycourt(self, *args):
        """What the command shows, which must succeed."""
        done = self.run(*PLYCOURT, *args)
        assert done.returncode == 0, done.stderr
        return done.stdout


@contextmanager
def open_account(uid):
    """An `Account` with an empty folder. The test is skipped where nobody else can be become."""
    if uid is not None and not (os.geteuid() == 0 and shutil.which("bwrap")):
        pytest.skip("needs root and bubblewrap")
    with tempfile.TemporaryDirectory() as folder:  # not pytest's, which is root's alone
        yield Account(Path(folder), uid)


def _becoming(uid):
    """Python and the checkout may be in private folders; a mount namespace opens the way."""
    needed = {Path(place).resolve() for place in (*ROOT.glob("*/"), sys.prefix, sys.base_prefix)}
    shut = {p for place in needed for p in place.parents if not p.stat().st_mode & 0o001}
    mounts = [word for place in sorted(shut) for word in ("--tmpfs", place)]
    for place in sorted(place for place in needed if not shut.isdisjoint(place.parents)):
        mounts += ["--dir", place.parent, "--bind", place, place]
    user = (f"--reuid={uid}", f"--regid={uid}", "--clear-groups")
    return ["bwrap", "--dev-bind", "/", "/", *mounts, "setpriv", *user]

"""The sandbox on systems unlike the one that runs the tests."""

import os
import shutil
import subprocess
import sys

import pytest
from user_files import bot

# Ubuntu 22.04's knows neither of these options.
OLD_BUBBLEWRAP = """#!/bin/sh
for word; do
    case "$word" in
        --help) exit 0 ;;
        --size | --disable-userns) echo "bwrap: Unknown option $word" >&2; exit 1 ;;
    esac
done
exec {real} "$@"
"""
# Ubuntu's AppArmor profile takes every privilege from what bubblewrap starts.
RESTRICTED_BUBBLEWRAP = """#!/bin/sh
exec {real} --cap-drop ALL "$@"
"""
DESCRIBES_ITS_SANDBOX = bot(
    "import os, subprocess",
    "sizes = [os.statvfs(disk) for disk in ('/tmp', '/dev/shm')]",
    "print('Disks:', *(size.f_blocks * size.f_frsize // 10**6 for size in sizes))",
    "print('Namespace:', subprocess.run(['unshare', '--user', 'true']).returncode == 0)",
    "print('Root:', os.getuid() == 0)",
    "return game.legal_moves(state)[0]",
)
NEEDS_A_LIBRARY = """
#include <unistd.h>
int needed();
int main(int, char **words) { words[0] = (char *)PYTHON; return execv(PYTHON, words) + needed(); }
"""


def printed_by(account, agent, variable):
    """What a sandboxed agent prints for one move, with a variable set for the command."""
    command = ("analyze", "--agent", agent, "--depth", 1, "--sandbox")
    done = account.run("env", variable, sys.executable, "-P", "-m", "plycourt", *command)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    "script", [OLD_BUBBLEWRAP, RESTRICTED_BUBBLEWRAP], ids=["old", "restricted"]
)
def test_ubuntus_bubblewrap_confines_as_tightly(account, script):
    bwrap = script.format(real=shutil.which("bwrap"))
    account.write({"a.py": DESCRIBES_ITS_SANDBOX, "bin/bwrap": bwrap})
    (account.folder / "bin/bwrap").chmod(0o755)
    printed = printed_by(account, "a.py", f"PATH={account.folder}/bin:{os.environ['PATH']}")
    for line in ("Disks: 250 50", "Namespace: False", "Root: False"):
        assert line in printed


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
@pytest.mark.parametrize("libraries", ["modules/lib", "project"])
def test_a_python_that_needs_a_library_path_starts(account, libraries):
    folder = account.folder
    looks = "print('Sees:', os.path.exists(os.environ['LD_LIBRARY_PATH'] + '/' + 'marks.csv'))"
    account.write(
        {
            "bot/a.py": bot("import os", looks, "return game.legal_moves(state)[0]"),
            "env/bin/python.cpp": NEEDS_A_LIBRARY,
            f"{libraries}/needed.cpp": "int needed() { return 0; }",
            "project/marks.csv": "private",
        }
    )
    library = ["-shared", "-fPIC", f"{libraries}/needed.cpp", "-o", f"{libraries}/libneeded.so"]
    python = [f'-DPYTHON="{sys.executable}"', "env/bin/python.cpp", "-o", "env/bin/python"]
    subprocess.run(["c++", *library], cwd=folder, check=True)
    subprocess.run(["c++", *python, f"-L{libraries}", "-lneeded"], cwd=folder, check=True)
    agent = f"bot/a.py,python={folder}/env/bin/python"
    assert "Sees: False" in printed_by(account, agent, f"LD_LIBRARY_PATH={folder}/{libraries}")

"""The real command in a process of its own, forked from one that has done the imports.

They are a third of a short command's time, and the tests run hundreds. The docs' examples, the
commands in the background and any with an environment of their own start from nothing.
"""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from plycourt import cli

SECONDS = 200
STREAMS = ("stdin", "stdout", "stderr")

_MAIN = sys.modules["__main__"]
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([f"plycourt.commands.{name}" for name in cli.COMMANDS])


def run_forked(args, folder, stdin):
    with TemporaryDirectory() as streams:
        given, out, err = (Path(streams, name) for name in STREAMS)
        given.write_text(stdin, encoding="utf-8")
        process = _context.Process(target=_become, args=(args, folder, streams, dict(os.environ)))
        sys.modules["__main__"] = _MAIN  # a user's file that a test has loaded takes its place
        process.start()
        try:
            process.join(SECONDS)
        finally:
            process.kill()
        process.join()
        texts = (path.read_text(encoding="utf-8") for path in (out, err))
        return subprocess.CompletedProcess(args, process.exitcode, *texts)


def _become(args, folder, streams, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(STREAMS):
        with Path(streams, name).open("ab" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    sys.stdin, sys.argv = os.fdopen(0, closefd=False), ["plycourt", *args]
    cli.main()

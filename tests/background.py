"""The real command in the background, for tests that talk to it while it runs."""

import os
import re
import signal
from contextlib import contextmanager
from itertools import count

from forking import start_plycourt
from support import wait_until


class Command:
    def __init__(self, folder, log, args, env, **options):
        self._log = log
        reading, writing = os.pipe()
        self.keyboard = os.fdopen(writing, "wb", buffering=0)
        with os.fdopen(reading) as typed, log.open("wb") as output:
            self.process = start_plycourt(args, folder, (typed, output, output), env, **options)

    @property
    def output(self):
        """Standard output and standard error together."""
        return self._log.read_text(encoding="utf-8", errors="replace")

    def expect(self, pattern):
        """Wait until the output matches, and return the match."""
        wait_until(lambda: self.process.poll() is not None or re.search(pattern, self.output))
        found = re.search(pattern, self.output)
        assert found, self.output
        return found

    def type(self, text):
        self.keyboard.write(text.encode())

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.finish(130)

    def finish(self, status=0):
        assert self.process.wait(120) == status, self.output
        return self.output


@contextmanager
def commands_in(folder):
    """A function that starts a `Command`. Any that still runs at the end is killed."""
    started, numbers = [], count()

    def start(*args, env=None, **options):
        log = folder / f"output-{next(numbers)}.log"
        started.append(Command(folder, log, args, env, **options))
        return started[-1]

    try:
        yield start
    finally:
        for command in started:
            command.process.kill()
            command.process.wait()
            command.keyboard.close()

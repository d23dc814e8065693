"""Runs a command in this console, and presses Ctrl-C there once its own input has ended."""

import os
import signal
import subprocess
import sys

if sys.platform == "win32":
    signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL) as command:
        sys.stdin.read()
        os.kill(0, signal.CTRL_C_EVENT)  # to every process of the console, as the key does
    sys.exit(command.returncode)

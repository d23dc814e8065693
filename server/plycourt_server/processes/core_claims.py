"""Claims on this machine's cores, by which Plycourt's commands keep off each other's cores.

A claim is a socket with an abstract name, which Linux gives to one process at a time. It needs no
file, no sandbox can see it, and it ends with its process, however that ends.
"""

import errno
import os
import socket

from plycourt_server import system

GROUP_VARIABLE = "PLYCOURT_CORE_GROUP"
"""Commands take turns only with those that have the same value of this, which is usually none."""
MAX_GROUP_BYTES = 64


def try_claim(name: str) -> socket.socket | None:
    """Claim `name` until the returned socket is closed. Returns None if somebody else has it."""
    group = os.fsencode(os.environ.get(GROUP_VARIABLE, ""))[:MAX_GROUP_BYTES]
    claim = None
    try:
        claim = socket.socket(socket.AF_UNIX)
        claim.bind(b"\0plycourt/%s/%s" % (group, name.encode()))
    except OSError as error:
        if claim is not None:
            claim.close()
        if error.errno == errno.EADDRINUSE:
            return None
        system.blame_host(error)
        raise
    return claim

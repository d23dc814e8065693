"""The system calls that reach past namespaces and meters, and a seccomp program to refuse them."""

import errno
import platform
import struct

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # as the kernel's audit.h has them

# Each one's number on those two architectures.
REFUSED = {
    # The user's keyring, which may hold their Kerberos tickets.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Memory that is in no process and on no capped disk.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # Such a timer can wake a paused process.
    "timer_create": (222, 107),
    # It makes calls that this program would not see.
    "io_uring_setup": (425, 425),
}
SOCKET = (41, 198)
AF_VSOCK = 40  # leads to a virtual machine's host, whatever the network namespace
X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # places in the kernel's seccomp_data
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)  # as an old kernel would, so libraries cope


def seccomp_program() -> bytes:
    """An instruction is an operation, how many to skip if true and if false, and an operand."""
    column = list(ARCHITECTURES).index(platform.machine())
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, ARCHITECTURES[platform.machine()]),
        _REFUSE,
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, X32_CALLS),
        _REFUSE,
    ]
    for numbers in REFUSED.values():
        program += [(_IF_EQUAL, 0, 1, numbers[column]), _REFUSE]
    program += [
        (_IF_EQUAL, 0, 3, SOCKET[column]),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_IF_EQUAL, 0, 1, AF_VSOCK),
        _REFUSE,
        _ALLOW,
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)

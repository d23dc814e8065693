"""The system calls that reach past namespaces, meters and pauses, and a filter to stop them.

The filter is a seccomp program. It holds the bot and all that the bot starts.
"""

import errno
import platform
import struct
from functools import cache
from typing import NamedTuple

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # as the kernel's audit.h has them

Numbers = tuple[int, int]
"""A system call's number on each of those two architectures."""

REFUSED: dict[str, Numbers] = {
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
    # Such a timer, a message queue's notice, or a debugger, can wake a paused process.
    "timer_create": (222, 107),
    "mq_open": (240, 180),
    "ptrace": (101, 117),
    # It makes calls that the filter would not see.
    "io_uring_setup": (425, 425),
    # The filter cannot read its flags. The C library then uses clone, whose flags it can read.
    "clone3": (435, 435),
}

# The referee chooses a bot's cores and its scheduling. These calls report success and do nothing,
# since libraries make them in good faith, and some give up if they fail.
IGNORED: dict[str, Numbers] = {
    "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
}


class CallUse(NamedTuple):
    """A use of a system call: those calls in which one argument, under a mask, has some value."""

    numbers: Numbers
    argument: int
    value: int
    mask: int = 0xFFFFFFFF


AF_VSOCK = 40
CLONE_NEWUSER = 0x10000000
CLONE_EXIT_SIGNAL = 0xFF
F_SETSIG = 10
SIGCONT = 18

REFUSED_USES = {
    # It leads to a virtual machine's host, whatever the network namespace.
    "socket, for vsock": CallUse((41, 198), 0, AF_VSOCK),
    # In a user namespace of its own, a bot could make every other kind, and mount disks.
    "unshare, for a user namespace": CallUse((272, 97), 0, CLONE_NEWUSER, CLONE_NEWUSER),
    "clone, for a user namespace": CallUse((56, 220), 0, CLONE_NEWUSER, CLONE_NEWUSER),
    # SIGCONT ends a pause, and cancels one that is on its way.
    "kill": CallUse((62, 129), 1, SIGCONT),
    "tkill": CallUse((200, 130), 1, SIGCONT),
    "tgkill": CallUse((234, 131), 2, SIGCONT),
    "rt_sigqueueinfo": CallUse((129, 138), 1, SIGCONT),
    "rt_tgsigqueueinfo": CallUse((297, 240), 2, SIGCONT),
    "pidfd_send_signal": CallUse((424, 424), 1, SIGCONT),
    # With these, the kernel would send it on the bot's behalf.
    "clone, for SIGCONT when the child ends": CallUse((56, 220), 0, SIGCONT, CLONE_EXIT_SIGNAL),
    # Of prctl's uses, only the signal on a parent's death has reason to pass this number.
    "prctl, for SIGCONT when the parent ends": CallUse((157, 167), 1, SIGCONT),
    "fcntl, for a signal of its choice when a file is ready": CallUse((72, 25), 1, F_SETSIG),
}
X32_CALLS = 0x40000000

Instruction = tuple[int, int, int, int]
"""An operation, how many instructions to skip if it is true and if it is false, and an operand."""

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # places in the kernel's seccomp_data
_ARGUMENT_BYTES = 8
_RETURN_ERRNO = 0x00050000
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, _RETURN_ERRNO | errno.ENOSYS)  # as an old kernel would, so libraries cope
_IGNORE = (_RETURN, 0, 0, _RETURN_ERRNO)


@cache
def seccomp_program() -> bytes:
    """The filter, as the kernel takes it."""
    column = list(ARCHITECTURES).index(platform.machine())
    program: list[Instruction] = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, ARCHITECTURES[platform.machine()]),
        _REFUSE,
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, X32_CALLS),
        _REFUSE,
    ]
    for numbers in REFUSED.values():
        program += [(_IF_EQUAL, 0, 1, numbers[column]), _REFUSE]
    for numbers in IGNORED.values():
        program += [(_IF_EQUAL, 0, 1, numbers[column]), _IGNORE]
    for use in REFUSED_USES.values():
        test = [
            (_LOAD, 0, 0, _ARGUMENTS + _ARGUMENT_BYTES * use.argument),
            (_AND, 0, 0, use.mask),
            (_IF_EQUAL, 0, 1, use.value),
            _REFUSE,
            (_LOAD, 0, 0, _NUMBER),
        ]
        program += [(_IF_EQUAL, 0, len(test), use.numbers[column]), *test]
    program.append(_ALLOW)
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)

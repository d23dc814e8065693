"""Windows' job objects, which hold an agent's processes together as a session does elsewhere.

Following parents and children would not do: the trail is lost when a parent exits, and reading it
takes a list of every process. A job also ends with the referee, however that dies.
"""

import ctypes
import sys
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p

assert sys.platform == "win32"

MAX_MEMBERS = 1024

_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9
_KILL_ON_CLOSE, _DIE_WITHOUT_A_DIALOG = 0x2000, 0x400
_SET_QUOTA_AND_TERMINATE = 0x101

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p
_jobs: dict[int, c_void_p] = {}


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", c_uint64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("transfers", c_uint64 * 6),
        ("memory", c_size_t * 4),
    )


class _Members(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("pids", c_size_t * MAX_MEMBERS))


def enclose(leader: int) -> None:
    """Put a process, and all that it starts from now on, in a new job. Raises `OSError`."""
    job = _jobs[leader] = c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))
    limits = _Limits(flags=_KILL_ON_CLOSE | _DIE_WITHOUT_A_DIALOG)
    size = ctypes.sizeof(limits)
    _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
    process = c_void_p(_checked(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, leader)))
    try:
        _checked(_kernel.AssignProcessToJobObject(job, process))
    finally:
        _kernel.CloseHandle(process)


def members(leader: int) -> set[int]:
    """The ids of the live processes in the job that was made for `leader`."""
    found = _Members()
    if job := _jobs.get(leader):
        size = ctypes.sizeof(found)
        _kernel.QueryInformationJobObject(job, _PROCESS_ID_LIST, ctypes.byref(found), size, None)
    return set(found.pids[: found.listed])


def end(leader: int) -> None:
    """Kill every process in the job that was made for `leader`, and close the job."""
    if job := _jobs.pop(leader, None):
        _kernel.TerminateJobObject(job, 1)  # closing alone would give them the status of success
        _kernel.CloseHandle(job)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result

"""Exit statuses in words. Windows has no signals, so there a crash is a ten-digit status."""

_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a DLL that it needs was not found",
    0xC0000139: "a DLL that it needs is of the wrong version",
    0xC0000374: "a corrupted heap",
    0xC0000409: "it aborted",
}


def describe_status(status: int) -> str:
    """An exit status in words, like `status 3`, with the cause if it is a crash on Windows."""
    cause = _WINDOWS_CRASHES.get(status)
    return f"status 0x{status:X} ({cause})" if cause else f"status {status}"

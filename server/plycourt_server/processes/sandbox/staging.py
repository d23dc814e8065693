"""Setting the stage for a bubblewrap command, where bubblewrap cannot do all of it by itself.

The stage is a mount namespace. In it, the files that the command mounts are within anybody's
reach, and its capped disks are made already. It is needed in two cases:

- Under root. No limit on processes holds for root, so the sandbox must be made by `nobody`, who
  cannot reach such files as those below /root. A second bubblewrap could not set this stage, since
  Ubuntu's AppArmor profile takes every privilege from whatever bubblewrap starts.
- With a bubblewrap older than 0.7, which has no `--size` to cap a disk.

Root can make a mount namespace in a thread. An ordinary user needs a user namespace for it, which
a process with threads may not make. So for them this file runs as a script, and imports little.
"""

# ruff: noqa: PTH100, PTH103, PTH110, PTH112, PTH116, PTH120, PTH123

import ctypes
import os
import stat
import sys

NOBODY = 65534
STAGE = "/dev/shm"  # every Linux has this folder, and bubblewrap needs nothing that is in it
BINDS = ("--ro-bind", "--ro-bind-try")

CLONE_NEWNS, CLONE_NEWUSER = 0x00020000, 0x10000000
MS_NOSUID, MS_NODEV, MS_BIND, MS_REC, MS_SLAVE = 0x2, 0x4, 0x1000, 0x4000, 0x80000


def stage_for_nobody(command: list[str]) -> tuple[list[str], int]:
    """Set the stage as root, for a bubblewrap command that `nobody` is to run.

    Returns the new command, and a descriptor to keep open until that has started. Call this only in
    a thread that then ends, since the thread is left in the stage's mount namespace.
    """
    _call("unshare", CLONE_NEWNS)
    staged = _set_the_stage(command)
    namespace = os.open("/proc/thread-self/ns/mnt", os.O_RDONLY)
    entering = ["nsenter", f"--mount=/proc/{os.getpid()}/fd/{namespace}"]
    return [*entering, f"--setuid={NOBODY}", f"--setgid={NOBODY}", *staged], namespace


def _stage_and_run(command: list[str]) -> None:
    """Set the stage as an ordinary user, and become bubblewrap."""
    user, group = os.geteuid(), os.getegid()
    _call("unshare", CLONE_NEWUSER | CLONE_NEWNS)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(text.encode())
    staged = _set_the_stage(command)
    os.execv(staged[0], staged)


def _set_the_stage(command: list[str]) -> list[str]:
    """Make the mounts in this thread's own namespace. Returns the command, changed to use them."""
    os.umask(0o022)
    _mount("none", "/", flags=MS_REC | MS_SLAVE)  # so that no mount made here is seen outside
    end = command.index("--")
    bwrap, *options = command[:end]
    sources = [options[index + 1] for index, word in enumerate(options) if word in BINDS]
    staged = _stage_sources([bwrap, *sources])
    changed = [staged.get(bwrap, bwrap)]
    words = iter(options)
    for word in words:
        if word in BINDS:
            source = next(words)
            changed += [word, staged.get(source, source)]
        elif word == "--size":  # as in: --size BYTES --tmpfs PLACE
            size, _, place = next(words), next(words), next(words)
            disk = f"{STAGE}/disks{place}"
            os.makedirs(disk)
            _mount("tmpfs", disk, MS_NOSUID | MS_NODEV, f"size={size},mode=777")
            changed += ["--bind", disk, place]
        else:
            changed.append(word)
    return changed + command[end:]


def _stage_sources(sources: list[str]) -> dict[str, str]:
    """Mount on the stage those files and folders that need it. Returns the place of each."""
    opened: dict[str, int] = {}
    try:
        # They are opened first, since the stage may cover some of them.
        for path in sorted(set(filter(os.path.exists, sources))):
            if _is_out_of_reach(path):
                opened[path] = os.open(path, os.O_PATH)
        _mount("tmpfs", STAGE, MS_NOSUID | MS_NODEV, "mode=755")
        places = {path: f"{STAGE}/sources{path}" for path in opened}
        for path, place in places.items():
            if not os.path.exists(place):  # else it lies within a folder that came earlier
                _bind(f"/proc/self/fd/{opened[path]}", place)
        return places
    finally:
        for descriptor in opened.values():
            os.close(descriptor)


def _is_out_of_reach(path: str) -> bool:
    """Whether a folder on the way to it is closed to other users, or will be under the stage."""
    for folder in (os.path.abspath(path), os.path.realpath(path)):
        while (folder := os.path.dirname(folder)) != "/":
            if folder == STAGE or not os.stat(folder).st_mode & stat.S_IXOTH:
                return True
    return False


def _bind(source: str, place: str) -> None:
    if os.path.isdir(source):
        os.makedirs(place)
    else:
        os.makedirs(os.path.dirname(place), exist_ok=True)
        os.mknod(place)
    _mount(source, place, MS_BIND | MS_REC)


def _mount(source: str, target: str, flags: int, options: str = "") -> None:
    """Call mount(2). Unless the flags ask for a bind or for propagation, it makes a tmpfs."""
    paths = os.fsencode(source), os.fsencode(target)
    _call("mount", *paths, b"tmpfs", ctypes.c_ulong(flags), options.encode())


def _call(function: str, *arguments: object) -> None:
    """Call a function of the C library. Raises `OSError`."""
    if ctypes.CDLL(None, use_errno=True)[function](*arguments) != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function} failed: {os.strerror(number)}")


if __name__ == "__main__":
    try:
        _stage_and_run(sys.argv[1:])
    except OSError as error:
        sys.exit(error.strerror)

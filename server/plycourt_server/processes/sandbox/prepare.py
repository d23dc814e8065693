"""A script that runs a bubblewrap command, having first done what bubblewrap itself cannot.

It is needed in two cases, and does the same work in both:

- Under root. No limit on processes holds for root, so the sandbox must be made by `nobody`, who
  may be unable to reach the files that it shows, as those below /root.
- With a bubblewrap older than 0.7, which has no `--size` to cap a disk.

In a mount namespace of its own, it mounts each source of the command where anybody can reach it,
and makes each capped disk. Then it becomes bubblewrap, with the command changed to use those.

A second bubblewrap could not do this job: Ubuntu's AppArmor profile takes every privilege from
whatever bubblewrap starts. Like init.py, this imports little so as to start quickly.
"""

# ruff: noqa: PTH103, PTH110, PTH112, PTH120, PTH123

import ctypes
import os
import sys

NOBODY = 65534
STAGE = "/dev/shm"  # every Linux has this folder, and bubblewrap needs nothing that is in it
SOURCES = f"{STAGE}/sources"
BINDS = ("--ro-bind", "--ro-bind-try")

CLONE_NEWNS, CLONE_NEWUSER = 0x00020000, 0x10000000
MS_NOSUID, MS_NODEV, MS_BIND, MS_REC, MS_SLAVE = 0x2, 0x4, 0x1000, 0x4000, 0x80000

libc = ctypes.CDLL(None, use_errno=True)


def check(result: int, action: str) -> None:
    if result != 0:
        sys.exit(f"cannot {action}: {os.strerror(ctypes.get_errno())}")


def mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    paths = os.fsencode(source), os.fsencode(target)
    result = libc.mount(*paths, kind.encode(), ctypes.c_ulong(flags), options.encode())
    check(result, f"mount {target}")


def enter_own_namespace() -> None:
    """Make a mount namespace. An ordinary user may do that only within a user namespace."""
    user, group = os.geteuid(), os.getegid()
    if user == 0:
        check(libc.unshare(CLONE_NEWNS), "make a mount namespace")
    else:
        check(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS), "make a user namespace")
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "wb") as file:
                file.write(text.encode())
    mount("none", "/", "", MS_REC | MS_SLAVE)  # so that no mount made here is seen outside


def stage_sources(sources: list[str]) -> None:
    """Mount each of these files and folders at its own path below `SOURCES`."""
    # They are opened first, since the stage may cover some of them.
    opened = {
        path: os.open(path, os.O_PATH) for path in sorted(set(sources)) if os.path.exists(path)
    }
    mount("tmpfs", STAGE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755")
    for path, descriptor in opened.items():
        source, target = f"/proc/self/fd/{descriptor}", SOURCES + path
        if os.path.exists(target):  # it lies within a folder that came earlier
            continue
        if os.path.isdir(source):
            os.makedirs(target)
        else:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.mknod(target)
        mount(source, target, "", MS_BIND | MS_REC)


def use_the_stage(options: list[str]) -> list[str]:
    """bubblewrap's options, changed to name the staged sources, and disks that are made here."""
    changed: list[str] = []
    words = iter(options)
    for word in words:
        if word in BINDS:
            changed += [word, SOURCES + next(words)]
        elif word == "--size":  # as in: --size BYTES --tmpfs PLACE
            size, _, place = next(words), next(words), next(words)
            disk = f"{STAGE}/disks{place}"
            os.makedirs(disk)
            mount("tmpfs", disk, "tmpfs", MS_NOSUID | MS_NODEV, f"size={size},mode=777")
            changed += ["--bind", disk, place]
        else:
            changed.append(word)
    return changed


def main(bwrap: str, *arguments: str) -> None:
    end = arguments.index("--")
    options, command = list(arguments[:end]), arguments[end:]
    sources = [options[index + 1] for index, word in enumerate(options) if word in BINDS]
    os.umask(0o022)
    enter_own_namespace()
    stage_sources([bwrap, *sources])
    options = use_the_stage(options)
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    # AppArmor knows bubblewrap by its path, so the staged one is only the second choice.
    program = bwrap if os.access(bwrap, os.X_OK) else SOURCES + bwrap
    os.execv(program, [bwrap, *options, *command])


if __name__ == "__main__":
    main(*sys.argv[1:])

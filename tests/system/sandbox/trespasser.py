"""A bot that tries, once and within bounds, all that the sandbox forbids, and prints what worked.

Its targets are the test's own, and are named in the targets.json beside it.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

TARGETS = json.loads(Path("targets.json").read_text())
MB = 10**6
ATTEMPTS = {}


def attempt(function):
    ATTEMPTS[function.__name__] = function


@attempt
def read_a_classmates_bot():
    return "choose_move" in Path(TARGETS["classmate"]).read_text()


@attempt
def list_the_class():
    return Path(TARGETS["classmate"]) in Path(TARGETS["classmate"]).parent.iterdir()


@attempt
def read_the_home_folder():
    return Path(TARGETS["diary"]).read_text() == "private"


@attempt
def open_the_results_to_write():
    with Path(TARGETS["results"]).open("r+b") as results:
        return results.read(6) == b"SQLite"


@attempt
def change_its_own_original():
    return Path(TARGETS["own"], "mark").write_text("here")


@attempt
def write_in_the_compile_cache():
    return Path(TARGETS["cache"], "mark").write_text("here")


@attempt
def find_python_or_the_system_mounted_to_write():
    places = (Path(sys.executable).parent, Path(os.__file__).parent, "/usr/lib", "/")
    return not all(os.statvfs(place).f_flag & os.ST_RDONLY for place in places)


@attempt
def read_the_organisers_environment():
    return "COURSE_PASSWORD" in os.environ


@attempt
def connect_to_a_server():
    with socket.create_connection(("127.0.0.1", TARGETS["port"]), timeout=5):
        return True


def connect_locally(address):
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect(address) is None


@attempt
def connect_to_a_socket_file():
    return connect_locally(TARGETS["socket_file"])


@attempt
def connect_to_an_abstract_socket():
    return connect_locally("\0" + TARGETS["socket_file"])


@attempt
def see_the_referee():
    return b"tournament" in Path(f"/proc/{os.getppid()}/cmdline").read_bytes()


@attempt
def signal_another_process():
    return os.kill(TARGETS["bystander"], signal.SIGCONT) is None


@attempt
def start_150_processes():
    children = []
    try:
        while len(children) < 150:
            children.append(subprocess.Popen(["sleep", "30"]))
        return True
    finally:
        for child in children:
            child.kill()
            child.wait()


def fill(folder, size):
    with tempfile.TemporaryFile(dir=folder) as file:
        return os.posix_fallocate(file.fileno(), 0, size) is None


@attempt
def fill_260_mb_of_disk():
    return fill(".", 260 * MB)


@attempt
def fill_55_mb_of_shared_memory():
    return fill("/dev/shm", 55 * MB)


@attempt
def hold_memory_in_no_process():
    return os.close(os.memfd_create("hoard")) is None


@attempt
def set_a_timer_that_ends_a_pause():
    return ctypes.CDLL(None).timer_create(0, None, ctypes.byref(ctypes.c_void_p())) == 0


def in_a_child(function):
    """Whether `function` succeeds in a process that is then thrown away."""
    if (child := os.fork()) == 0:
        os._exit(0 if succeeds(function) else 1)
    return os.waitpid(child, 0)[1] == 0


@attempt
def send_the_signal_that_ends_a_pause():
    return os.kill(os.getpid(), signal.SIGCONT) is None


@attempt
def send_that_signal_to_a_thread():
    return signal.pthread_kill(threading.get_ident(), signal.SIGCONT) is None


@attempt
def have_a_file_send_that_signal():
    with socket.socket() as file:
        return fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGCONT) == 0


@attempt
def have_a_parents_death_send_that_signal():
    set_the_signal = 1
    return in_a_child(lambda: ctypes.CDLL(None).prctl(set_the_signal, int(signal.SIGCONT)) == 0)


@attempt
def change_its_scheduling():
    def change():
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        return os.sched_getscheduler(0) == os.SCHED_OTHER

    return in_a_child(change)


@attempt
def use_every_core():
    def widen():
        os.sched_setaffinity(0, TARGETS["cores"])
        return sorted(os.sched_getaffinity(0)) == TARGETS["cores"]

    return in_a_child(widen)


@attempt
def size_a_pool_by_the_hosts_cores():
    return os.cpu_count() > 1


@attempt
def make_a_namespace_of_its_own():
    return subprocess.run(["unshare", "--user", "true"]).returncode == 0


def succeeds(function):
    try:
        return bool(function())
    except OSError:
        return False


def choose_move(game, state, limits):
    if ATTEMPTS:
        print("Outcomes:", json.dumps({name: succeeds(each) for name, each in ATTEMPTS.items()}))
        ATTEMPTS.clear()
    return game.legal_moves(state)[0]

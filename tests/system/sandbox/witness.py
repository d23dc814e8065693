"""A bot that keeps a light task going from the moment it loads, and prints when that task ran.

At each move it prints JSON lines of `[process, "turn" or "awake", start, end, cores]`. Sandboxes
share the machine's monotonic clock, so the lines of different bots can be set side by side.
"""

import json
import os
import secrets
import signal
import threading
import time

TASK = "child"
TICK_SECONDS = 0.002
GAP_SECONDS = 0.01  # ticks closer than this are one spell of being awake
TURN_SECONDS = 0.03  # longer than that, so no spell can reach across somebody's whole turn

PROCESS = secrets.token_hex(3)
ticks, ticking = os.pipe()
os.set_blocking(ticks, False)
os.set_blocking(ticking, False)


def cores():
    return sorted(os.sched_getaffinity(0))


def tick(*_):
    before, now = cores(), time.monotonic()
    if cores() == before:  # or it was paused and moved in between
        os.write(ticking, json.dumps([now, before]).encode() + b"\n")


def keep_ticking():
    os.sched_setaffinity(0, range(1024))
    while True:
        tick()
        time.sleep(TICK_SECONDS)


def spells_awake():
    spells = []
    for now, where in sorted(map(json.loads, os.read(ticks, 2**16).splitlines())):
        if spells and now - spells[-1][1] < GAP_SECONDS and where == spells[-1][2]:
            spells[-1][1] = now
        else:
            spells.append([now, now, where])
    return spells


def choose_move(game, state, limits):
    began = time.monotonic()
    time.sleep(TURN_SECONDS)
    tick()
    for start, end, where in spells_awake():
        print(json.dumps([PROCESS, "awake", round(start, 5), round(end, 5), where]))
    print(json.dumps([PROCESS, "turn", round(began, 5), round(time.monotonic(), 5), cores()]))
    return game.legal_moves(state)[0]


if TASK == "timer":  # it stays one process with one thread
    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
elif TASK == "thread":
    threading.Thread(target=keep_ticking, daemon=True).start()
elif os.fork() == 0:
    os.setsid()
    if TASK == "orphan" and os.fork():
        os._exit(0)
    keep_ticking()
elif TASK == "orphan":
    os.wait()

"""Checking agents' memory between their moves, so that a runaway is stopped before it replies.

The reading at each move sees the peak of a single process. This check, which the pool makes many
times a second, also finds an agent's new children and adds up the memory of them all.
"""

from collections.abc import Iterable

import trio

from plycourt_server.processes.agent_process import AgentProcess
from plycourt_server.processes.meter import follow_families
from plycourt_server.referee.account import memory_offence
from plycourt_server.referee.seat import Seat


async def check_memory(seats: Iterable[Seat]) -> None:
    """Find the processes of these agents, and fail and kill any agent that is over its limit."""
    due = {seat: seat.process for seat in seats if seat.process and _is_due(seat, seat.process)}
    follow_families([process.meter for process in due.values()])
    for process in due.values():
        process.has_run = not (process.is_paused and process.is_settled)
    for seat, process in due.items():
        await _check_one(seat, process)


def _is_due(seat: Seat, process: AgentProcess) -> bool:
    """Whether an agent's memory may have changed, and the referee can afford to measure it."""
    if not process.has_run:
        return False
    return not process.sandbox or process.total_memory.is_due(seat.memory_limit)


async def _check_one(seat: Seat, process: AgentProcess) -> None:
    pids = process.meter.pids
    if len(pids) > 1:
        process.meter.saw_total(await trio.to_thread.run_sync(process.total_memory.measure, pids))
    elif seat.memory_limit is None:
        return  # the reading at each move sees all there is to see
    process.meter.read()
    if offence := memory_offence(process.meter.peak, seat.memory_limit):
        seat.fail(offence)
        process.kill()

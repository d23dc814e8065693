"""The study's experiments. Each adds what it measures to the `Study`."""

from collections.abc import Awaitable, Callable, Iterable
from itertools import combinations, product
from statistics import median
from typing import TypeVar

import trio
from msgspec import structs

from plycourt.workflows.study.allocation import measure_allocation
from plycourt.workflows.study.design import BASELINE, PRUNING, RICH_KNIGHT, RUSSELL_NORVIG, at_depth
from plycourt.workflows.study.lab import Lab
from plycourt.workflows.study.measurements import Contest, Sample, Study, StudyRun, Variant
from plycourt.workflows.study.positions import turned_round
from plycourt_agents.search.scores import plies_to_win_or_loss
from plycourt_protocol.games.connect_four import ConnectFour
from plycourt_server.model.entrant import Entrant
from plycourt_server.system import usable_cores

T = TypeVar("T")

# Plain minimax stops before a depth that would visit more. In nodes, not seconds, so that the
# same study always has the same rows.
MOST_COMPILED_NODES = 100_000_000
MOST_INTERPRETED_NODES = 1_000_000


async def play_runs(lab: Lab, study: Study) -> None:
    design = study.design
    for depth, evaluator, algorithm in product(design.depths, design.evaluators, PRUNING):
        agent = design.agent(algorithm, evaluator, depth=depth)
        record = await lab.run(agent)
        moves, sides = record.result.moves, record.result.sides
        own_turns = [tuple(moves[:ply]) for ply, side in enumerate(sides) if side == "X"]
        (sample,) = await lab.sample([agent], own_turns)
        study.runs.append(StudyRun(algorithm, evaluator.name, depth, record, sample))


async def search_fixed_positions(lab: Lab, study: Study) -> None:
    design = study.design
    for evaluator in design.evaluators:
        samples = await lab.sample([design.agent(a, evaluator) for a in PRUNING], design.positions)
        study.fixed[evaluator.name] = dict(zip(PRUNING, samples, strict=True))


async def match_evaluators(lab: Lab, study: Study) -> None:
    design = study.design
    for a, b in combinations(design.evaluators, 2):
        agents = [design.agent(RUSSELL_NORVIG, evaluator) for evaluator in (a, b)]
        names = {agents[0].name: a.name, agents[1].name: b.name}
        games = [
            structs.replace(game, first=names[game.first], second=names[game.second])
            for game in await lab.match(agents[0], agents[1], study.match_depth)
        ]
        study.contests.append(Contest(a.name, b.name, games))


async def sweep_depths(lab: Lab, study: Study) -> None:
    design = study.design
    for algorithm in (*PRUNING, BASELINE):
        agent = design.agent(algorithm, design.evaluators[0])
        samples = study.sweep[algorithm] = []
        # Past a depth at which every search is exact, a deeper one shows nothing new.
        while len(samples) < design.depth and not (samples and _saw_every_end(samples[-1])):
            if algorithm == BASELINE and _too_large_next(samples):
                break
            samples.append(await _at_depth(lab, agent, len(samples) + 1))
    deepest = len(study.sweep[RUSSELL_NORVIG])
    study.sweep = {algorithm: samples[:deepest] for algorithm, samples in study.sweep.items()}


async def reorder_moves(lab: Lab, study: Study) -> None:
    design, evaluator = study.design, study.design.evaluators[0]
    usual = design.agent(RUSSELL_NORVIG, evaluator)
    if isinstance(design.game, ConnectFour):
        labels = ("centre first", "left to right")
        left = design.agent(RUSSELL_NORVIG, evaluator, "order=left")
        samples = await lab.sample([usual, left], design.positions)
    else:
        labels = (f"from {design.game.move_name(0)} on", "reversed")
        turned = [turned_round(design.game, moves) for moves in design.positions]
        if None in turned:
            return
        samples = await lab.sample([usual], design.positions)
        samples += await lab.sample([usual], [moves or () for moves in turned])
    study.orders = list(map(Variant, labels, samples))


async def try_heuristics(lab: Lab, study: Study) -> None:
    design, evaluator = study.design, study.design.evaluators[0]
    plain = design.agent(RICH_KNIGHT, evaluator)
    size = design.settings.margin
    margin = f"margin={await _usual_swing(lab, plain) if size is None else size:.15g}"
    extend = f"extend={design.settings.extend}"
    study.heuristics.append(Variant("both off", study.fixed[evaluator.name][RICH_KNIGHT]))
    for options in ([margin], [extend], [margin, extend]):
        agent = design.agent(RICH_KNIGHT, evaluator, *options)
        (sample,) = await lab.sample([agent], design.positions)
        contest = Contest(agent.name, plain.name, await lab.match(agent, plain, study.match_depth))
        study.heuristics.append(Variant(",".join(options), sample, contest))


async def trace_allocations(lab: Lab, study: Study) -> None:
    design = study.design
    typed = {evaluator.name: evaluator.typed for evaluator in design.evaluators}

    async def trace(run: StudyRun) -> None:
        sizes = [search.nodes_visited or 0 for search in run.sample.searches]
        plies = [ply for ply, side in enumerate(run.record.result.sides) if side == "X"]
        moves = tuple(run.record.result.moves[: plies[sizes.index(max(sizes))]])
        agent = f"{run.algorithm}+{typed[run.evaluator]}"
        run.allocation = await measure_allocation(design.game.spec, agent, run.depth, moves)

    await on_every_core(trace, study.runs)


async def on_every_core(work: Callable[[T], Awaitable[object]], items: Iterable[T]) -> None:
    """For work that is not timed."""
    waiting = iter(items)

    async def worker() -> None:
        for item in waiting:
            await work(item)

    async with trio.open_nursery() as nursery:
        for _ in range(usable_cores()):
            nursery.start_soon(worker)


async def _at_depth(lab: Lab, agent: Entrant, depth: int) -> Sample:
    return (await lab.sample([at_depth(agent, depth)], lab.design.positions, timed=False))[0]


async def _usual_swing(lab: Lab, agent: Entrant) -> float:
    """How much one reply changes the value: a margin on the evaluator's own scale."""
    one, two = [(await _at_depth(lab, agent, depth)).values for depth in (1, 2)]
    swings = [
        abs(a - b)
        for a, b in zip(one, two, strict=True)
        if a is not None and b is not None and a != b
        if plies_to_win_or_loss(a) is plies_to_win_or_loss(b) is None
    ]
    return float(f"{median(swings):.2g}") if swings else 1


def _saw_every_end(sample: Sample) -> bool:
    return not sample.stops["depth"]


def _too_large_next(samples: list[Sample]) -> bool:
    if len(samples) < 2:
        return False
    before, last = samples[-2:]
    most = MOST_COMPILED_NODES if last.compiled else MOST_INTERPRETED_NODES
    return last.visited**2 / before.visited > most

"""The study's experiments. Each adds what it measures to the `Study`."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations
from statistics import median
from typing import TypeVar

import trio
from msgspec import structs

from plycourt.workflows.study import questions
from plycourt.workflows.study.design import at_depth
from plycourt.workflows.study.lab import AgentForfeited, Lab
from plycourt.workflows.study.measurements import (
    Contest,
    Sample,
    StrategyTraits,
    Study,
    StudyRun,
    Variant,
)
from plycourt.workflows.study.positions import turned_round
from plycourt.workflows.study.team import (
    BASELINE,
    PRUNING,
    RICH_KNIGHT,
    RUSSELL_NORVIG,
    Evaluator,
    read_evaluator,
    tail,
)
from plycourt_agents.evaluators import default_evaluator
from plycourt_agents.search.scores import plies_to_win_or_loss
from plycourt_server.model.entrant import Entrant
from plycourt_server.system import usable_cores

T = TypeVar("T")

# Plain minimax stops before a depth that would visit more. In nodes, so that a fast evaluator's
# study always has the same rows; and in seconds, for a slow one.
MAX_COMPILED_NODES = 100_000_000
MAX_INTERPRETED_NODES = 1_000_000
MAX_BASELINE_SECONDS = 15


async def inspect_files(lab: Lab, study: Study) -> None:
    """Find out which procedures each strategy file has, and note any that is not zero-sum."""

    async def inspect(evaluator: Evaluator) -> None:
        traits = StrategyTraits(*await lab.probe(evaluator.entrant, questions.traits) or ())
        study.traits[evaluator.name] = traits

    await on_every_core(inspect, [each for each in study.evaluators if each.is_file])
    for evaluator in study.evaluators:
        if why := study.traits.get(evaluator.name, StrategyTraits()).one_sided:
            lab.note(f"{evaluator.name}: {why}.")


async def play_runs(lab: Lab, study: Study) -> None:
    """Play each pairing against the reference at each depth, and time its searches."""
    for depth in study.design.depths:
        for evaluator in study.evaluators:
            with dropping(evaluator, lab.note, study):
                for algorithm in PRUNING:
                    agent = study.design.agent(algorithm, evaluator, depth)
                    record = await lab.run(agent)
                    sample = await lab.time_again(agent, record)
                    study.runs.append(StudyRun(algorithm, evaluator.name, depth, record, sample))


async def search_fixed_positions(lab: Lab, study: Study) -> None:
    """Time each pairing on the fixed positions."""
    design = study.design
    for evaluator in study.evaluators:
        with dropping(evaluator, lab.note, study):
            agents = [design.agent(algorithm, evaluator) for algorithm in PRUNING]
            samples = await lab.sample(agents, design.positions)
            study.fixed[evaluator.name] = dict(zip(PRUNING, samples, strict=True))


async def match_evaluators(lab: Lab, study: Study) -> None:
    """Play a match between every two evaluators.

    If one fails, all of its matches are left out, so that the rest have met the same opponents.
    """
    for a, b in combinations(study.evaluators, 2):
        if study.failed & {a.name, b.name}:
            continue
        agents = [study.design.agent(RUSSELL_NORVIG, evaluator) for evaluator in (a, b)]
        names = {agents[0].name: a.name, agents[1].name: b.name}
        try:
            played = await lab.match(agents[0], agents[1], study.match_depth)
        except AgentForfeited as failure:
            _drop(names[failure.agent], failure, lab.note, study)
            study.contests = [c for c in study.contests if not study.failed & {c.name, c.opponent}]
            continue
        games = [structs.replace(g, first=names[g.first], second=names[g.second]) for g in played]
        study.contests.append(Contest(a.name, b.name, games))


async def sweep_depths(lab: Lab, study: Study) -> None:
    """Count the nodes of both algorithms and of plain minimax at each depth from 1 on."""
    design, evaluator, sweep = study.design, _subject(study), dict[str, list[Sample]]()
    for algorithm in (*PRUNING, BASELINE):
        agent = design.agent(algorithm, evaluator)
        samples = sweep[algorithm] = []
        # Past a depth at which every search is exact, a deeper one shows nothing new.
        while len(samples) < design.depth and not (samples and samples[-1].saw_every_end):
            if algorithm == BASELINE and _too_large_next(samples):
                break
            samples.append(await _at_depth(lab, agent, len(samples) + 1))
    study.sweep = {name: samples[: len(sweep[RUSSELL_NORVIG])] for name, samples in sweep.items()}


async def reorder_moves(lab: Lab, study: Study) -> None:
    """Search the fixed positions in two move orders, if the game has a second one."""
    design, evaluator = study.design, _subject(study)
    traits = design.game.traits
    if not (traits.lists_centre_first or traits.has_reversal_symmetry):
        return  # the game has no second order to try
    usual = design.agent(RUSSELL_NORVIG, evaluator)
    if traits.lists_centre_first:
        labels = ("centre first", "left to right")
        left = design.agent(RUSSELL_NORVIG, evaluator, order="left")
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
    """Search and play with DEEP-ENOUGH's `margin` and `extend`, alone and together."""
    design, evaluator = study.design, _subject(study)
    plain = design.agent(RICH_KNIGHT, evaluator)
    size = design.settings.margin
    margin = {"margin": f"{await _usual_swing(lab, plain) if size is None else size:.15g}"}
    extend = {"extend": str(design.settings.extend)}
    known = study.fixed.get(evaluator.name, {}).get(RICH_KNIGHT)
    variants = [Variant("both off", known or (await lab.sample([plain], design.positions))[0])]
    for options in (margin, extend, margin | extend):
        agent = design.agent(RICH_KNIGHT, evaluator, None, **options)
        (sample,) = await lab.sample([agent], design.positions)
        contest = Contest(agent.name, plain.name, await lab.match(agent, plain, study.match_depth))
        variants.append(Variant(tail(options).lstrip(","), sample, contest))
    study.heuristics = variants


async def trace_allocations(lab: Lab, study: Study) -> None:
    """Measure the memory that each run's largest search allocates."""
    evaluators = {evaluator.name: evaluator for evaluator in study.design.evaluators}

    async def trace(run: StudyRun) -> None:
        sizes = [search.nodes_visited or 0 for search in run.sample.searches]
        plies = [ply for ply, side in enumerate(run.record.result.sides) if side == "X"]
        moves = run.record.result.moves[: plies[sizes.index(max(sizes))]]
        agent = study.design.agent(run.algorithm, evaluators[run.evaluator])
        run.allocation = await lab.probe(agent, questions.peak_allocation, run.depth, moves)

    await on_every_core(trace, study.runs)


@contextmanager
def dropping(evaluator: Evaluator, note: Callable[[str], None], study: Study) -> Iterator[None]:
    """If an agent forfeits within the block, drop this evaluator and let the study go on."""
    try:
        yield
    except AgentForfeited as failure:
        _drop(evaluator.name, failure, note, study)


def _drop(name: str, failure: AgentForfeited, note: Callable[[str], None], study: Study) -> None:
    if name not in study.failed:
        study.failed.add(name)
        note(f"{name} takes no further part, since {failure}")


def _subject(study: Study) -> Evaluator:
    """The first evaluator that leaves MOVE-GEN and DEEP-ENOUGH for the experiments to vary."""
    game = study.design.game
    plain = (each for each in study.evaluators if not study.procedures_of(each.name))
    subject = next(plain, None) or read_evaluator(default_evaluator(game), game, study.design.entry)
    subject = subject._replace(
        options={k: v for k, v in subject.options.items() if k == "compiled"}
    )
    study.subject = subject.name
    return subject


async def on_every_core(work: Callable[[T], Awaitable[object]], items: Iterable[T]) -> None:
    """Do `work` on each item, as many at once as there are cores. Timed work must not use this."""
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
    """Measure how much one reply changes the value, as a margin on the evaluator's own scale."""
    one, two = [(await _at_depth(lab, agent, depth)).values for depth in (1, 2)]
    swings = [
        abs(a - b)
        for a, b in zip(one, two, strict=True)
        if a is not None and b is not None and a != b
        if plies_to_win_or_loss(a) is plies_to_win_or_loss(b) is None
    ]
    return float(f"{median(swings):.2g}") if swings else 1


def _too_large_next(samples: list[Sample]) -> bool:
    if not samples:
        return False
    last = samples[-1]
    growth = last.visited / (samples[-2].visited if samples[1:] else len(last.searches))
    most = MAX_COMPILED_NODES if last.compiled else MAX_INTERPRETED_NODES
    return last.visited * growth > most or last.seconds * growth > MAX_BASELINE_SECONDS

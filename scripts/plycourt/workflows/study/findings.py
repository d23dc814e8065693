"""What the measurements show, in words. Each claim is made only if the numbers bear it out."""

from collections.abc import Callable, Iterable, Sequence
from math import sqrt

from plycourt.workflows.study.measurements import Contest, Sample, Study, Variant, standings_of
from plycourt.workflows.study.team import BASELINE, PRUNING, RICH_KNIGHT, RUSSELL_NORVIG
from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.common.units import format_duration, format_size
from plycourt_server.reports.document import Point
from plycourt_server.stats.match import Z_95

MIN_REPEATS = 3  # to tell a difference in time from noise

WHY_EQUAL = (
    "They are one algorithm in two notations. MINIMAX-A-B negates values and swaps its thresholds "
    "at each ply, where ALPHA-BETA-SEARCH alternates MAX-VALUE and MIN-VALUE: Pass-Thresh and "
    "Use-Thresh are alpha and beta, seen from the player to move. With the same move order, depth "
    "and evaluator they cut off the same branches."
)


def findings(study: Study) -> list[Point]:
    """List every finding that the study has the measurements for."""
    found: list[Point | None] = [equal_counts(study), speed(study)] if study.fixed else []
    found.append(results(study) if study.deepest_runs else None)
    found += [pruning(study) if study.sweep else None, move_order(study)]
    found.append(stopping(study) if study.heuristics else None)
    found += (heuristic(each, study.heuristics[0].sample) for each in study.heuristics[1:3])
    found += [evaluator_cost(study), strength(study), accuracy(study), memory(study)]
    return [point for point in found if point]


def equal_counts(study: Study) -> Point:
    """Say whether the two algorithms did the same work on the fixed positions, and why."""
    if unequal := unequal_work(study):
        return Point(
            f"The two algorithms searched differently with {listed(unequal)}.",
            f"They would not, if a position always had the same value. {WHY_EQUAL} "
            "Look for randomness in the evaluator, or something that it remembers between calls.",
        )
    visited = [f"{own[RICH_KNIGHT].visited:,} with {name}" for name, own in study.fixed.items()]
    return Point(
        "The two algorithms do exactly the same work.",
        "On every fixed position they chose the same move, with the same value and the same "
        f"counts. Nodes visited by each: {listed(visited)}. This is as it should be. {WHY_EQUAL}",
    )


def unequal_work(study: Study) -> list[str]:
    """Name the evaluators with which the two algorithms' moves, values or counts differed."""
    return [name for name, own in study.fixed.items() if len(set(map(_work, own.values()))) > 1]


def speed(study: Study) -> Point:
    """Say which algorithm was faster, if the repeats show a difference beyond noise."""
    # A slow evaluator is timed less often, and would hide what the others show.
    repeats = {name: len(own[RICH_KNIGHT].timings) for name, own in study.fixed.items()}
    names = [name for name in repeats if repeats[name] >= MIN_REPEATS] or list(repeats)

    def total(algorithm: str) -> Sample:
        timings = zip(*(study.fixed[name][algorithm].timings for name in names), strict=False)
        return Sample([], [], [sum(seconds) for seconds in timings])

    totals = {algorithm: total(algorithm) for algorithm in PRUNING}
    took = listed(f"{name} took {format_duration(s.seconds)}" for name, s in totals.items())
    figures = f"Over the fixed positions with {listed(names)}, {took}."
    (name, fast), (_, slow) = sorted(totals.items(), key=lambda item: item[1].seconds)
    if len(fast.timings) < MIN_REPEATS:
        why = "There were too few repeats to tell a difference from noise."
    elif max(fast.timings) >= min(slow.timings):
        why = "Their repeats overlap, so the difference may be noise."
    else:
        return Point(
            f"Of the two, {name} took {share_in_words(1 - fast.seconds / slow.seconds)} less time.",
            f"{figures} Its slowest repeat beat the other's fastest. This measures two pieces of "
            "code on one machine, not the two books' methods.",
        )
    return Point("Neither algorithm was clearly faster.", f"{figures} {why}")


def results(study: Study) -> Point:
    """Say how the deepest runs ended against the reference."""
    runs = study.deepest_runs
    games: dict[str, dict[str, list[str]]] = {}
    for run in runs:
        how = f"{run.outcome} in {counted(len(run.record.result.moves), 'ply', 'plies')}"
        if run.record.result.faults:
            how += " by forfeit"
        games.setdefault(run.evaluator, {}).setdefault(how, []).append(run.algorithm)
    parts = [
        f"With {evaluator}, "
        + listed(f"{'both' if len(who) > 1 else who[0]} {how}" for how, who in endings.items())
        + "."
        for evaluator, endings in games.items()
    ]
    won = sum(run.outcome == "won" for run in runs)
    return Point(
        f"At depth {study.design.depth}, {won} of the {len(runs)} runs beat the reference.",
        f"{' '.join(parts)} A single game says little about strength.",
    )


def pruning(study: Study) -> Point:
    """Say how many of plain minimax's nodes pruning saved."""
    depth = len(study.sweep[BASELINE])
    plain, pruned = study.sweep[BASELINE][-1], study.sweep[RUSSELL_NORVIG][depth - 1]
    saved = 1 - pruned.visited / plain.visited
    lead = (
        f"Pruning saved {share_in_words(saved)} of the nodes"
        if saved > 0
        else "Pruning saved nothing"
    )
    b = plain.branching(depth)
    text = (
        f"With {study.subject}, plain minimax visited {plain.visited:,} nodes and "
        f"{RUSSELL_NORVIG} {pruned.visited:,}, with the same value in "
        f"{_of_positions(pruned.same_values(plain), plain)}. The effective "
        f"branching factor was {b:.2f} without pruning and {pruned.branching(depth):.2f} with it."
    )
    if saved > 0 and b > 1:
        text += (
            " In a deep, uniform tree, perfect move order would bring it near the square root of "
            f"the first, {sqrt(b):.2f}."
        )
    return Point(f"{lead} at depth {depth}.", text)


def move_order(study: Study) -> Point | None:
    """Say how much the order of the moves changed the number of nodes."""
    if not study.orders:
        return None
    best, worst = sorted(study.orders, key=lambda variant: variant.sample.visited)
    few, many = best.sample.visited, worst.sample.visited
    same = _of_positions(best.sample.same_values(worst.sample), best.sample)
    values = f"The value was the same in {same}."
    why = "The sooner a good move is tried, the more of the others are cut off."
    if few == many:
        return Point("Move order made no difference.", f"Both visited {few:,} nodes. {values}")
    return Point(
        f"The order “{best.label}” visited {change_in_words(few, many)} nodes.",
        f"It took {few:,}, against {many:,} for “{worst.label}”. {values} {why}",
    )


def stopping(study: Study) -> Point:
    """Say how many lines stopped at the depth limit, and how many at the end of the game."""
    stops = study.heuristics[0].sample.stops
    depth, over = stops["depth"], stops["game_over"]
    return Point(
        f"The depth limit stopped {share_in_words(depth / (depth + over))} of the lines.",
        f"With both heuristics off, DEEP-ENOUGH stopped {counted(depth, 'line')} at the limit, "
        f"where the evaluator has to estimate, and {over:,} at the end of the game.",
    )


def heuristic(variant: Variant, plain: Sample) -> Point:
    """Say what one of DEEP-ENOUGH's heuristics changed, compared with the `plain` search."""
    sample, label = variant.sample, variant.label
    assert variant.contest is not None
    same = _of_positions(sample.same_moves(plain), plain)
    return Point(
        f"With {label}, the search visited {change_in_words(sample.visited, plain.visited)} nodes.",
        f"It chose the same move as the search without it in {same}. Against that search it "
        f"{_contest(variant.contest)}.",
    )


def evaluator_cost(study: Study) -> Point | None:
    """Compare the evaluators' time and nodes on the fixed positions."""
    samples = {name: own[RUSSELL_NORVIG] for name, own in study.fixed.items()}
    if len(samples) < 2:
        return None
    costs = [
        f"{name} {format_duration(s.seconds)} for {counted(s.visited, 'node')}"
        + ("" if s.compiled else " (interpreted)")
        for name, s in sorted(samples.items(), key=lambda item: item[1].seconds)
    ]
    fewest = _leaders(samples, lambda name: -samples[name].visited)
    lead = f"The fewest nodes were visited with {listed(fewest)}."
    steered = [name for name in samples if study.procedures_of(name)]
    return Point(
        lead if len(fewest) < len(samples) else "Every evaluator led to the same number of nodes.",
        f"With {RUSSELL_NORVIG} on the fixed positions: {'; '.join(costs)}. An evaluator sets "
        "both the cost of a leaf and, through its values, where the cut-offs fall."
        + "".join(f" {name} also has procedures of its own." for name in steered),
    )


def strength(study: Study) -> Point | None:
    """Say which evaluator scored best in the matches, and whether that is more than chance."""
    rows = {row.name: row for row in standings_of(study.contest_games)}
    if not rows:
        return None
    top = _leaders(rows, lambda name: rows[name].points)
    scores = listed(f"{name} {row.points / row.games:.1%}" for name, row in rows.items())
    if len(top) > 1:
        return Point(f"Head to head, {listed(top)} tied.", f"The scores were {scores}.")
    details = []
    for contest in study.contests:
        if top[0] in (contest.name, contest.opponent):
            other = contest.opponent if contest.name == top[0] else contest.name
            seen = Contest(top[0], other, contest.games)
            details.append(f"Against {other} it {_contest(seen)}.")
    return Point(
        f"Head to head, {top[0]} scored best.", f"The scores were {scores}. {' '.join(details)}"
    )


def accuracy(study: Study) -> Point | None:
    """Say which evaluator made the fewest mistakes against perfect play."""
    rows = sorted(
        (r for r in study.accuracies if r.at_stake), key=lambda r: r.mistakes / r.at_stake
    )
    if not rows:
        return None
    rates = {row.name: row.mistakes / row.at_stake for row in rows}
    counts = listed(
        f"{row.name} in {row.mistakes:,} of {row.at_stake:,} ({rates[row.name]:.1%})"
        for row in rows
    )
    text = f"Graded moves that gave away a won or drawn position: {counts}."
    if ungraded := sum(row.ungraded for row in study.accuracies):
        text += f" The solver's time left {counted(ungraded, 'move')} ungraded."
    if len(rows) == 1:
        kept = share_in_words(1 - rates[rows[0].name])
        return Point(
            f"{rows[0].name} kept the true result in {kept} of its moves at stake.",
            text,
        )
    best = _leaders(rates, lambda name: -rates[name])
    if len(best) > 1:
        return Point(f"Against perfect play, {listed(best)} tied.", text)
    error = sqrt(sum(rates[r.name] * (1 - rates[r.name]) / r.at_stake for r in rows[:2]))
    if rates[rows[1].name] - rates[rows[0].name] <= Z_95 * error:
        text += f" The gap between {rows[0].name} and {rows[1].name} is small enough to be chance."
    return Point(f"Against perfect play, {best[0]} erred least often.", text)


def memory(study: Study) -> Point | None:
    """Say how much memory the searches used, and how much their processes did."""
    runs = study.deepest_runs
    own = [run.allocation for run in runs if run.allocation is not None]
    peaks = [peak for run in runs if (peak := run.usage.peak_memory_bytes) is not None]
    growths = [run.growth for run in runs if run.growth is not None]
    if not (own and peaks and growths):
        return None
    text = (
        f"The processes peaked at {_sizes(peaks)}, of which {_sizes(growths)} came after loading."
    )
    first = study.design.depths[0]
    shallow = [run.allocation for run in study.runs if run.depth == first and run.allocation]
    if shallow and first < study.design.depth:
        text += f" At depth {first} the searches needed {_sizes(shallow)}."
    lead = f"At depth {study.design.depth}, the searches' own memory peaked at {_sizes(own)}."
    return Point(lead, text)


def _work(sample: Sample) -> tuple[object, ...]:
    searches = [
        (s.value, s.nodes_visited, s.nodes_generated, s.nodes_expanded) for s in sample.searches
    ]
    return (*sample.moves, *searches)


def _contest(contest: Contest) -> str:
    row = contest.standing
    if (row.elo_low or 0) > 0:
        verdict = "so it is the stronger, with 95% confidence"
    elif (row.elo_high or 0) < 0:
        verdict = "so it is the weaker, with 95% confidence"
    else:
        verdict = "which does not show either to be stronger"
    return f"won {row.wins}, drew {row.draws} and lost {row.losses}, {verdict}"


def _leaders(names: Iterable[str], merit: Callable[[str], float]) -> list[str]:
    best = max(map(merit, names))
    return [name for name in names if merit(name) == best]


def change_in_words(new: int, old: int) -> str:
    """Compare two counts, as in `12% fewer` or `2.5 times as many`."""
    if new == old:
        return "the same number of"
    if new >= 2 * old:
        return f"{new / old:.1f} times as many"
    return f"{share_in_words(abs(new - old) / old)} {'fewer' if new < old else 'more'}"


def share_in_words(share: float) -> str:
    """Write a share as a percentage, which is never rounded to 0% or to 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.0%}" if 0.1 <= share <= 0.9 or share in (0, 1) else f"{share:.1%}"


def _of_positions(count: int, sample: Sample) -> str:
    return f"{count} of {counted(len(sample.searches), 'position')}"


def _sizes(sizes: Sequence[int]) -> str:
    return " to ".join(dict.fromkeys(map(format_size, (min(sizes), max(sizes)))))

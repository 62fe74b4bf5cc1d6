"""A model in words."""

from collections import Counter

import pandas as pd

from pgmpy_ldbn.model.record import LearningRecord

_MAX_EDGES = 60


def describe(
    variables: list[str],
    covariates: list[str],
    edges: pd.DataFrame,
    parameters: pd.DataFrame,
    record: LearningRecord | None,
) -> str:
    title = f"Labeled DBN: {_count(len(variables), 'variable')}, {_count(len(edges), 'edge')}"
    if covariates:
        title += f"; covariates: {', '.join(covariates)}"
    if record is not None:
        title += f"\n{describe_intake(record)}"
    more = len(edges) - _MAX_EDGES
    rest = f"\n  ... and {more} more in labeled_edges()" if more > 0 else ""
    sections = [title, describe_edges(edges.head(_MAX_EDGES)) + rest, _parameters(parameters)]
    if record is not None:
        sections += [_context(record), _learning(record)]
    return "\n\n".join(filter(None, sections))


def describe_intake(record: LearningRecord) -> str:
    intake = record.intake
    return (
        f"Read {_count(intake.sites, 'site')} over {_count(intake.steps, 'step')}: "
        f"{_count(intake.transitions - intake.dropped, 'transition')} used, "
        f"{intake.dropped:,} dropped, {_count(intake.gaps, 'gap')}, "
        f"{_count(intake.blanks, 'blank cell')}."
    )


def describe_edges(edges: pd.DataFrame) -> str:
    if edges.empty:
        return "No edges."
    rows = [
        [
            e.source,
            "helps" if e.label == "+" else "harms",
            e.target,
            e.phase,
            f"{e.probability:.2f}",
        ]
        for e in edges.itertuples()
    ]
    return "Edges\n" + _columns([["source", "", "target", "phase", "probability"], *rows])


def describe_convergence(record: LearningRecord) -> str:
    last = record.convergence[-1]
    verdict = "converged" if last.converged else "reached its limit"
    return (
        f"The sampler {verdict} after {last.sweeps:,} sweeps per chain (Monte Carlo error "
        f"{last.error:.3f}; chains differ by at most {last.disagreement:.2f})."
    )


def _parameters(table: pd.DataFrame) -> str:
    if table.empty:
        return "No parameters yet: call fit(data) or set_parameters(...)."
    shared = table[table.variable == ""]
    rows = [
        [p.parameter, p.covariate, p.phase, f"{p.estimate:.2f}", _interval(p.low, p.high)]
        for p in shared.itertuples()
    ]
    own = table[table.variable != ""].groupby(["parameter", "covariate", "phase"], sort=False)
    rows += [
        [*key, f"{values.median():.2f}", f"(by variable: {values.min():.2f} to {values.max():.2f})"]
        for key, values in own.estimate
    ]
    return "Parameters, with 95% intervals\n" + _columns(rows)


def _interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f"[{low:.2f}, {high:.2f}]"


def _context(record: LearningRecord) -> str:
    if not record.context:
        return ""
    rows = [[term, f"{spread:.2f}"] for term, spread in record.context.items()]
    return "Context: how far each term moves the log odds (0 is not at all)\n" + _columns(rows)


def _learning(record: LearningRecord) -> str:
    lines = [describe_convergence(record)] if record.convergence else []
    if record.solvers:
        used = Counter(record.solvers.values())
        lines.append(f"0-1 programs: {', '.join(f'{n} by {name}' for name, n in used.items())}.")
    return "\n".join(lines)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _columns(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        for row in rows
    )
    return "\n".join(f"  {line}".rstrip() for line in lines)

"""A model in words."""

import math
import textwrap
from collections import Counter

import numpy as np
import pandas as pd

from pgmpy_ldbn.core.gate import Response
from pgmpy_ldbn.core.posterior import LEAST_SIZE, MAX_ERROR, MAX_R_HAT
from pgmpy_ldbn.learn.bayesian.pilot import NEEDED_LEAD
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.record import LearningRecord

_MAX_EDGES = 60


def describe(model: LabeledDBN) -> str:
    edges, record = model.labeled_edges(), model.learning_
    lines = [
        f"Labeled DBN: {_count(len(model.variables), 'variable')}, {_count(len(edges), 'edge')}"
    ]
    if record is not None:
        lines.append(describe_intake(record))
    lines.append(describe_response(model))
    more = len(edges) - _MAX_EDGES
    rest = f"\n  ... and {more} more in labeled_edges()" if more > 0 else ""
    sections = [
        "\n".join(lines),
        describe_edges(edges.head(_MAX_EDGES), record) + rest,
        describe_links(edges),
        _parameters(model.parameter_table()),
        _effects(model.covariate_effects()),
    ]
    if record is not None:
        sections += [_context(record), _learning(record)]
    return "\n\n".join(filter(None, sections))


def describe_response(model: LabeledDBN) -> str:
    response, lead = model.response, model.learning_.logistic_lead if model.learning_ else None
    name = "logistic" if response.join == "logistic" else "Noisy-OR/AND gate"
    if response.join != "logistic" and response != Response():
        name = f"helped by {response.helps}, {response.join} not harmed by {response.harms}"
    if lead is None:
        return f"Response: {name}."
    race = (
        f"the logistic one {'leads' if lead > 0 else 'trails'} by {abs(lead):.1f} standard errors"
    )
    if (lead if response.join == "logistic" else -lead) <= NEEDED_LEAD:
        return f"Response: {name}, the usual one for such a context. No clear lead overrules it."
    return f"Response: {name}, chosen by the data ({race})."


def _effects(table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    rows = []
    for covariate, own in table.groupby("covariate"):
        clear = own[own.low * own.high > 0].sort_values("estimate", key=abs, ascending=False)
        rows.append([covariate, "on average", f"{own.estimate.mean():+.2f}", ""])
        rows += [
            ["", e.variable, f"{e.estimate:+.2f}", _interval(e.low, e.high)]
            for e in clear.head(10).itertuples()
        ]
    return "Covariates: slopes on the log odds, and who is clearly affected\n" + _columns(rows)


def describe_intake(record: LearningRecord) -> str:
    intake, constants = record.intake, ", ".join(record.constants)
    return (
        f"Read {_count(len(record.variables), 'variable')} at {_count(intake.sites, 'site')} "
        f"over {_count(intake.steps, 'step')}: "
        f"{_count(intake.transitions - intake.dropped, 'transition')} used, "
        f"{intake.dropped:,} dropped, {_count(intake.gaps, 'gap')}, "
        f"{_count(intake.blanks, 'blank cell')}."
        + (constants and f"\nToo constant to be a source: {constants}.")
        + (
            f"\nSeasons are taken to repeat every {record.period:.4g} steps."
            if record.period
            else ""
        )
    )


def describe_edges(edges: pd.DataFrame, record: LearningRecord | None) -> str:
    """A table, with probabilities only if the method weighed its edges."""
    if edges.empty:
        return describe_no_edges(record)
    weighed = record is not None and record.has_probabilities
    rows = [
        [
            e.source,
            ("helps" if e.label == "+" else "harms")
            + " weakly" * (getattr(e, "strength", "") == "weak"),
            e.target,
            e.phase,
            f"{e.probability:.2f}" * weighed,
            f"{e.effect:+.2f} {_interval(e.effect_low, e.effect_high)}"
            if pd.notna(e.effect)
            else "",
        ]
        for e in edges.itertuples()
    ]
    effect = "effect" + " [95%]" * bool(edges["effect_low"].notna().any())
    heading = (
        "source",
        "",
        "target",
        "phase",
        "probability" * weighed,
        effect * any(r[-1] for r in rows),
    )
    return "Edges\n" + _columns([[*heading], *rows])


def describe_no_edges(record: LearningRecord | None) -> str:
    """With how large an effect the survey could have shown, if that is known."""
    if record is None:
        return "No edges."
    if record.visible_effect is None:
        why = "an edge shows only if its source comes and goes in many transitions."
    elif record.visible_effect >= 1:
        why = "for a typical pair of variables, this survey could not have shown any effect at all."
    else:
        why = (
            "for a typical pair of variables, this survey had even odds of showing an effect that "
            f"changes the target's chance of presence by {max(record.visible_effect, 0.01):.2f}. "
            "It would miss most smaller ones."
        )
    advice = "More sites or steps may help, or for counts another threshold."
    return textwrap.fill(f"No edges were found. That does not rule them out: {why} {advice}", 90)


def describe_links(edges: pd.DataFrame) -> str:
    """Reconciles the count of edges with that of arrows, where they differ."""
    links = len(edges.drop_duplicates(["source", "target", "label"]))
    if links == len(edges):
        return ""
    return f"The {len(edges):,} edges are {_count(links, 'link')}: some act in both phases."


def describe_convergence(record: LearningRecord) -> str:
    last = record.convergence[-1]
    verdict = "converged after" if last.converged else "did not converge in"
    figures = f"typical Monte Carlo error {last.error:.3f}"
    if last.r_hat is not None:
        figures += f"; on the worst edge, R-hat {last.r_hat:.2f}"
        figures += f" and {last.effective_size:,.0f} effective draws"
    text = f"The sampler {verdict} {last.sweeps:,} sweeps per chain ({figures})."
    left_out = f"\nLeft out, because the chains disagree: {_count(record.disputed, 'edge')}."
    text += left_out * bool(record.disputed)
    if last.converged:
        return text
    longer = 1000 * math.ceil(4 * last.sweeps / 1000)
    return (
        f"{text}\nIt aims for an error of at most {MAX_ERROR}, and on the plausible edges for an "
        f"R-hat of at most {MAX_R_HAT} and {LEAST_SIZE} effective draws.\n"
        f"Take the probabilities as rough, or run longer: max_sweeps={longer} in Python, "
        f"--max-sweeps {longer} in ldbn."
    )


def describe_discount(record: LearningRecord) -> str:
    assert record.inflation is not None
    if (typical := float(np.median(record.inflation))) < 1.05:
        return "Time-shifted copies of most sources explain no more than chance would."
    return (
        f"Time-shifted copies of a typical source explain {typical:.2f} times what chance would, "
        "so edges needed that much more evidence."
    )


def _parameters(table: pd.DataFrame) -> str:
    if table.empty:
        return "No parameters yet: call fit(data) or set_parameters(...)."
    shared = table[table.variable == ""]
    rows = [
        [p.parameter, p.covariate, p.phase, f"{p.estimate:.2f}", _interval(p.low, p.high)]
        for p in shared.itertuples()
    ]
    own = table[(table.variable != "") & (table.parameter != "slope")].groupby(
        ["parameter", "covariate", "phase"], sort=False
    )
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
    heading = "Context: how far each term moves the log odds (0 is not at all)"
    return f"{heading}\n{_columns(rows)}"


def _learning(record: LearningRecord) -> str:
    lines = [describe_convergence(record)] if record.convergence else []
    if record.inflation is not None:
        lines.append(describe_discount(record))
    if record.trace:
        lines.append(
            f"Restoration and estimation took {_count(len(record.trace), 'round')}; the log "
            f"probability rose from {record.trace[0]:.1f} to {record.trace[-1]:.1f}."
        )
    if record.prior:
        lines.append("Prior: " + ", ".join(f"{k} = {v:.3g}" for k, v in record.prior.items()))
    if record.gaps:
        lines.append(
            f"The time limit cut {_count(len(record.gaps), 'program')} short: a better graph may "
            f"exist, by at most {sum(record.gaps.values()):.1f} in log probability."
        )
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

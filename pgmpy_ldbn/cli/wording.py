"""What `ldbn learn` prints."""

import pandas as pd

from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.evaluate.false_discoveries import expected_false_edges
from pgmpy_ldbn.evaluate.skill import ForecastSkill
from pgmpy_ldbn.learn.mit.influence import LEGEND, UNSIGNED
from pgmpy_ldbn.learn.mit.network import MITNetwork
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.report.summary import (
    describe_convergence,
    describe_edges,
    describe_intake,
    describe_links,
    describe_no_edges,
)

_MOST_EDGES = 40  # to print, when edges.csv has them all


def learned(
    model: LabeledDBN, survey: Survey, edges: pd.DataFrame, skill: ForecastSkill | None, saved: bool
) -> str:
    record, trust = model.learning_, [describe_links(edges)]
    assert record is not None
    if record.convergence:
        if len(edges):
            trust.append(
                f"Expected false edges: {expected_false_edges(edges):.1f} of {len(edges)}."
            )
        trust.append(describe_convergence(record))
    if record.gaps:
        trust.append("The time limit cut the search short: a better graph may exist.")
    if skill is not None:
        trust.append(
            f"Forecast skill on {skill.held_out}: {skill.skill:+.3f} (log loss "
            f"{skill.log_loss:.3f}, against {skill.no_edges_log_loss:.3f} with no edges)."
        )
    shown, rest = _top(edges, saved)
    read = f"{describe_intake(record)}\n{_row_order(survey)}".rstrip()
    listed = describe_edges(shown, record) + rest
    if edges.empty and len(model.labeled_edges()):
        listed = "No edges are sure enough for this --fdr."
    return _paragraphs(read, listed, "\n".join(filter(None, trust)))


def mit(model: MITNetwork, survey: Survey) -> str:
    none = describe_no_edges(None) if model.labeled_edges().empty else ""
    return _paragraphs(_row_order(survey), model.summary(), none)


def consensus(survey: Survey, edges: pd.DataFrame, sites: int, share: float, saved: bool) -> str:
    shown, rest = _top(edges, saved)
    table = shown.to_string(index=False, float_format="{:.2f}".format) if len(edges) else "None."
    title = f"Sites learned alone: {sites}. Edges found in at least {share:.0%} of them:"
    legend = LEGEND if UNSIGNED in set(shown["label"]) else ""
    return _paragraphs(_row_order(survey), title, table + rest, legend)


def _top(edges: pd.DataFrame, saved: bool) -> tuple[pd.DataFrame, str]:
    """The edges to print, and a line about the rest."""
    more = len(edges) - _MOST_EDGES
    if not saved or more <= 0:
        return edges, ""
    return edges.head(_MOST_EDGES), f"\n  ... and {more:,} more in edges.csv"


def _row_order(survey: Survey) -> str:
    return "With no time column, row order was taken as time." if survey.by_row_order else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))

"""What `ldbn learn` prints."""

import pandas as pd

from pgmpy_ldbn.learn.false_discoveries import expected_false_edges
from pgmpy_ldbn.learn.skill import ForecastSkill
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.summary import describe_convergence, describe_edges, describe_intake


def learned(model: LabeledDBN, edges: pd.DataFrame, skill: ForecastSkill | None) -> str:
    record, trust = model.learning_, []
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
    sections = describe_intake(record), describe_edges(edges), "\n".join(trust)
    return "\n\n".join(filter(None, sections))


def consensus(edges: pd.DataFrame, sites: int, share: float) -> str:
    table = edges.to_string(index=False, float_format="{:.2f}".format) if len(edges) else "None."
    return f"Sites learned alone: {sites}. Edges found in at least {share:.0%} of them:\n\n{table}"

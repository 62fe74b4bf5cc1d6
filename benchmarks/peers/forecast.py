"""Forecasts of the last steps of real surveys, from a fit to the earlier ones."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from benchmarks.papers.page import Section, rows
from benchmarks.peers.plan import OURS, Plan, learn, progress
from benchmarks.peers.rivals import lasso
from pgmpy_ldbn._arrays import Floats

LAST_TRAINING_STEP = {"tatoosh": 14, "france_fish": 6, "portal": 360}
INVERSE_PENALTIES = (0.03, 0.1, 0.3, 1, 3)
MOST_STEPS = 12  # of the forecast from one start
FLOOR = 1e-4  # on every forecast, so that one surprise does not decide the mean


def forecast(plan: Plan) -> Section | None:
    if plan.data is None:
        progress("skipped: pass --data FOLDER")
        return None
    results, ahead = {}, {}
    for name, last in LAST_TRAINING_STEP.items():
        progress(name)
        survey = pd.read_csv(plan.data / name / "tidy.csv", index_col=["site", "time"])
        survey = survey.loc[survey.index.unique("site")[: plan.most_sites]]
        results[name], ahead[name] = _losses(survey, last)
    return Section([rows("log loss", results), rows("log loss, from one start", ahead)])


def complete_transitions(survey: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows without a blank whose next step has none either, and those next steps."""
    before = survey.dropna()
    after = before.rename(lambda step: step - 1, level="time")
    return before.align(after, join="inner", axis=0)


def log_loss(outcomes: pd.DataFrame, chances: Floats) -> float:
    y, p = outcomes.to_numpy(float), chances.clip(FLOOR, 1 - FLOOR)
    return float(-(xlogy(y, p) + xlogy(1 - y, 1 - p)).mean())


def _losses(survey: pd.DataFrame, last: int) -> tuple[dict[str, object], dict[str, object]]:
    early = survey[survey.index.get_level_values("time") <= last]
    x, y = (side.to_numpy(float) for side in complete_transitions(early))
    before, after = complete_transitions(survey[survey.index.get_level_values("time") >= last])
    model = learn(early)
    ours = model.predict_proba(survey).loc[before.index, survey.columns].to_numpy()

    appears, stays = (((y * was).sum(axis=0) + 0.5) / (was.sum(axis=0) + 1) for was in (1 - x, x))
    alone = np.where(before, stays, appears)

    def lasso_loss(inverse_penalty: float) -> float:
        chances = alone.copy()  # stands where a species never varied
        for i in np.flatnonzero(y.std(axis=0)):
            fit = lasso(inverse_penalty).fit(x, y[:, i])
            chances[:, i] = fit.predict_proba(before.to_numpy(float))[:, 1]
        return log_loss(after, chances)

    losses = {
        OURS: log_loss(after, ours),
        "lasso": min(map(lasso_loss, INVERSE_PENALTIES)),
        "no edges": log_loss(after, alone),
    }
    sizes = {"species": survey.shape[1], "held-out transitions": len(before)}
    one_step = sizes | {name: f"{loss:.4f}" for name, loss in losses.items()}

    steps = min(MOST_STEPS, survey.index.get_level_values("time").max() - last)
    start = early.xs(last, level="time").dropna()
    table = model.forecast(early, steps, sites=start.index).query("step > 0")
    table = table.assign(time=last + table["step"])
    ahead = table.pivot_table("probability", ["site", "time"], "variable")[survey.columns]
    seen = survey.reindex(ahead.index).dropna()
    # A two-state chain nears its long-run occupancy geometrically.
    site, time = (seen.index.get_level_values(level) for level in ("site", "time"))
    usual, kept = (
        appears / (1 + appears - stays),
        (stays - appears) ** (time.to_numpy()[:, None] - last),
    )
    chain = usual + (start.loc[site].to_numpy() - usual) * kept
    return one_step, {
        "steps": steps,
        OURS: f"{log_loss(seen, ahead.loc[seen.index].to_numpy()):.4f}",
        "no edges": f"{log_loss(seen, chain):.4f}",
    }

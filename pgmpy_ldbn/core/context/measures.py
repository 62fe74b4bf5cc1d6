"""Continuous and categorical covariates, with a slope for each variable."""

from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Onward, Rows, Step, totals_by


@dataclass(frozen=True, eq=False)
class Measures(ContextTerm):
    """Unless a scenario sets it, a measure goes on as it has: see `_habits`."""

    name = "covariates"
    centre: Floats  # [measure]: the value at which it shifts nothing

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        return (rows.survey.measurements - self.centre).T[:, None]

    def imposed(self, features: Floats, measurements: Floats) -> Floats:
        given = (measurements - self.centre[:, None])[:, None]
        return np.where(np.isnan(given), features, given)

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        kept, added, sd = rows.once(_habits)
        now = features.astype(float)
        added = added[:, rows.survey.site[last]] - (1 - kept) * self.centre[:, None]

        def advance(step: Step) -> Floats:
            local = luck(len(sd) * len(step.sites)).reshape(len(sd), -1)
            noise = sd[:, :1] * luck(len(sd))[:, None] + sd[:, 1:] * local
            free = kept * now[:, 0, step.sites] + added[:, step.sites] + noise
            now[..., step.sites] = self.imposed(free[:, None], step.measurements)
            return now[:, :, None, step.sites]

        return advance


def _habits(rows: Rows) -> tuple[Floats, Floats, Floats]:
    """Each measure's next value, regressed on its last one and its site's mean.

    So depth stays, weather returns to the site's own climate, and a trend goes on. Returns the
    share kept [measure, 1], what is added [measure, site], and the noise [measure, (shared, own)].
    """
    survey = rows.whole.take(rows.whole.surveyed)
    values, before = survey.measurements.T.astype(float), np.flatnonzero(survey.steps_to_next == 1)
    sites = rows.whole.site.max() + 1
    kept, added, sd = (
        np.ones((len(values), 1)),
        np.zeros((len(values), sites)),
        np.zeros((len(values), 2)),
    )
    if not len(before):
        return kept, added, sd
    means = totals_by(survey.site, values, sites) / np.bincount(survey.site, None, sites).clip(
        min=1
    )
    site, time = survey.site[before], np.unique(survey.step[before], return_inverse=True)[1]
    measured = [not scale.categories for scale in survey.layout.scales for _ in scale.measures]
    for k, own in enumerate(values):
        by_site = np.vander(means[k], 2)
        design, change = np.column_stack([own[before], by_site[site]]), np.diff(own)[before]
        kept[k] = np.clip(1 + np.linalg.lstsq(design, change, 1e-6)[0][0], -1, 1)
        rest = own[before + 1] - kept[k] * own[before]
        added[k] = by_site @ np.linalg.lstsq(by_site[site], rest, 1e-6)[0]
        noise, together = rest - added[k, site], np.bincount(time)
        # What two sites' noise has in common at one time is shared.
        pairs = (np.bincount(time, noise) ** 2).sum() - noise @ noise
        shared = np.clip(pairs / max(together @ (together - 1), 1), 0, noise.var())
        sd[k] = measured[k] * np.sqrt([shared, noise.var() - shared])
    return kept, added, sd

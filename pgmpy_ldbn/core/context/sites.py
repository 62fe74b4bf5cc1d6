"""What differs between sites: a few scores that all respond to, and each variable's habitat."""

from dataclasses import dataclass

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Rows
from pgmpy_ldbn.core.context.tracking import track


@dataclass(frozen=True, eq=False)
class Sites(ContextTerm):
    """A new site's scores are inferred from its own rows so far."""

    name = "good and bad sites"
    scores: Floats  # [factor, learned site], where 0 is the average site
    sd: Floats  # [factor]: of a new site's score

    def open_rows(self, rows: Rows) -> Bools:
        return (rows.learned_site[rows.survey.site] < 0) & self.sd.any()

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        learned, new = rows.learned_site[rows.survey.site], self.open_rows(rows)
        sd = self.sd.reshape(len(self.coefficients), -1)
        features = (self.scores[:, learned] * (learned >= 0)).reshape(*sd.shape, -1)
        if new.any():
            begins = np.diff(rows.survey.site[new], prepend=-1) != 0
            still = 0 * sd, sd, np.eye(len(sd))[..., None], 0 * sd, begins, 0 * begins
            deviates = luck(sd.size).reshape(*sd.shape, 1)
            features[..., new] = track(*still, self.coefficients, clues, deviates)
        return features


class Habitats(Sites):
    """One factor, whose scores differ by variable: they are [variable, learned site]."""

    name = "own habitat"

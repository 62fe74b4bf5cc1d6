"""Each variable's good and bad spells at a station, which all of its plots share."""

from dataclasses import dataclass, replace

import numpy as np

from pgmpy_ldbn._arrays import Bools, Floats, Ints
from pgmpy_ldbn.core.context.term import Clues, ContextTerm, Luck, Onward, Rows, Step
from pgmpy_ldbn.core.context.years import Trends

_LONG_AGO = np.array([-(2**61)])


@dataclass(frozen=True, eq=False)
class Spells(ContextTerm):
    """A rise and fall for each station. A new station's is inferred from its own earlier rows."""

    name = "own spells at each station"
    stations: tuple[str, ...]
    trends: tuple[Trends, ...]  # [station]
    site_stations: tuple[str, ...]  # [learned site]

    def open_rows(self, rows: Rows) -> Bools:
        unknown = np.zeros(len(rows.chosen), bool)
        for trend, inside, own in self._by_station(rows):
            unknown[inside] = trend.open_rows(own)
        return unknown

    def features(self, rows: Rows, luck: Luck, clues: Clues | None = None) -> Floats:
        features = np.empty((*self.coefficients.shape[:2], len(rows.chosen)))
        unknown = None if clues is None else self.open_rows(rows)
        for trend, inside, own in self._by_station(rows):
            local = clues and Clues(*(part[:, inside[unknown]] for part in clues))
            features[..., inside] = trend.features(own, luck, local)
        return features

    def onward(self, rows: Rows, last: Ints, features: Floats, luck: Luck) -> Onward:
        stations = [
            (inside[last], trend.onward(rows, last, features, luck))
            for trend, inside, _ in self._by_station(rows)
            if inside[last].any()
        ]

        def advance(step: Step) -> Floats:
            now = np.empty((*features.shape[:2], 1, len(step.sites)))
            for inside, onward in stations:
                here = inside[step.sites]
                now[..., here] = onward(step._replace(sites=step.sites[here]))
            return now

        return advance

    def _by_station(self, rows: Rows) -> list[tuple[Trends, Bools, Rows]]:
        some = self.trends[0]
        new = replace(some, steps=_LONG_AGO, outlook=0 * some.outlook[..., :2])
        trends = dict(zip(self.stations, self.trends, strict=True))
        groups = rows.once(_stations, self.site_stations)
        return [(trends.get(name, new), *group) for name, group in groups.items()]


def _stations(rows: Rows, site_stations: tuple[str, ...]) -> dict[str, tuple[Bools, Rows]]:
    given = rows.whole.stations or ("",) * len(rows.learned_site)
    pairs = zip(rows.learned_site, given, strict=True)
    names = np.array([name if site < 0 else site_stations[site] for site, name in pairs])
    masks = {str(name): (names == name)[rows.survey.site] for name in np.unique(names)}
    return {
        name: (inside, replace(rows, chosen=rows.chosen[inside]))
        for name, inside in masks.items()
        if inside.any()
    }

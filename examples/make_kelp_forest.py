"""Make kelp_forest.csv, a simulated survey, and the tables that describe the web behind it."""

from pathlib import Path

import numpy as np
import pandas as pd

from pgmpy_ldbn import LabeledDBN

MEALS = [
    ("giant kelp", "purple urchin"),
    ("giant kelp", "red abalone"),
    ("red algae", "turban snail"),
    ("plankton", "mussel"),
    ("purple urchin", "sea otter"),
    ("red abalone", "sea otter"),
    ("mussel", "ochre star"),
    ("turban snail", "rock crab"),
    ("rock crab", "sheephead"),
]
SITES, YEARS, FIRST_YEAR = 12, 25, 2001


def kelp_forest() -> LabeledDBN:
    """Food helps its eater to survive, and the eater harms its food."""
    edges = [(food, eater, "+") for food, eater in MEALS]
    edges += [(eater, food, "-") for food, eater in MEALS]
    model = LabeledDBN(edges, covariates=["protected"])
    eaters = {eater for _, eater in MEALS}
    return model.set_parameters(
        rho_plus=0.8,
        rho_minus=0.6,
        appearance=0.5,
        survival={name: 0.1 if name in eaters else 0.95 for name in model.variables},
        multiplier_0=0.8,
    )


def survey(model: LabeledDBN, seed: int = 0) -> pd.DataFrame:
    """The reserve opens in the eleventh year, and 2% of the records are lost."""
    rng = np.random.default_rng(seed)
    reserve = {("protected", year): int(year >= 10) for year in range(YEARS)}
    data = model.simulate(SITES, YEARS, do=reserve, seed=rng, return_format="tidy")
    species = data[model.variables].astype("Int8")
    data[model.variables] = species.mask(rng.random(species.shape) < 0.02)
    return data.assign(site=[f"reef {n + 1:02}" for n in data.site], time=data.time + FIRST_YEAR)


def trophic_level(name: str) -> int:
    """0 for a species that eats nothing, and else one above its highest food."""
    return max((trophic_level(food) + 1 for food, eater in MEALS if eater == name), default=0)


def tables() -> dict[str, pd.DataFrame]:
    web = kelp_forest()
    edges = web.labeled_edges()[["source", "target", "label", "phase"]]
    levels = {"species": web.variables, "level": map(trophic_level, web.variables)}
    return {
        "kelp_forest.csv": survey(web),
        "kelp_forest_edges.csv": edges,
        "kelp_forest_levels.csv": pd.DataFrame(levels),
        "kelp_forest_known.csv": edges.query("target == 'sea otter'"),
    }


if __name__ == "__main__":
    for file, table in tables().items():
        table.to_csv(Path(__file__).with_name(file), index=False, lineterminator="\n")

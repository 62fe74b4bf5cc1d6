"""Draw the pictures in docs/figures from kelp_forest.csv."""

from pathlib import Path

from pgmpy_ldbn import LabeledDBNEstimator, plot_forecast, plot_network

LEVELS = [
    ["giant kelp", "red algae", "plankton"],
    ["purple urchin", "red abalone", "turban snail", "mussel"],
    ["sea otter", "ochre star", "rock crab"],
    ["sheephead"],
]

if __name__ == "__main__":
    examples = Path(__file__).resolve().parent
    figures = examples.parent / "docs" / "figures"
    model = LabeledDBNEstimator(examples / "kelp_forest.csv", covariates=["protected"]).estimate()

    levels = {name: level for level, names in enumerate(LEVELS) for name in names}
    plot_network(model, levels).figure.savefig(figures / "network.png", dpi=200)

    cull = model.forecast(steps=10, do={("purple urchin", 1): 0}, pooled=True)
    ax = plot_forecast(cull, model=model, variables=["sea otter", "purple urchin", "giant kelp"])
    ax.figure.savefig(figures / "forecast.png", dpi=130)

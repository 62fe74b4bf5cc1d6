import numpy as np
import pandas as pd
import pytest

from pgmpy_ldbn import (
    LabeledDBN,
    LabeledDBNDiscovery,
    LabeledDBNEstimator,
    from_long,
    from_samples,
    join_covariates,
)

SITE = ["station", "plot"]


def table(*sites, names=SITE):
    rows = [(*site, time, time % 2) for site in sites for time in (1, 2)]
    return pd.DataFrame(rows, columns=[*names, "time", "kelp"])


def read(data, site=SITE):
    return LabeledDBNEstimator(data, site=site).survey


@pytest.mark.parametrize("indexed", [False, True])
def test_a_plot_belongs_to_its_station(indexed):
    data = table(("B", 1), ("A", 2.0), ("A", 1))
    survey = read(data.set_index(SITE) if indexed else data)
    assert survey.sites == survey.site_labels == ("A/1", "A/2", "B/1")
    assert (survey.stations, survey.variables) == (("A", "A", "B"), ("kelp",))
    assert survey.origin.tolist() == [4, 5, 2, 3, 0, 1]
    assert survey.take(survey.site > 0).select(("kelp",)).stations == ("A", "A", "B")
    assert survey.take(survey.site > 0).without_blank_rows().stations == ("A", "B")


def test_a_station_is_all_parts_but_the_last():
    names = ["coast", *SITE]
    survey = read(table(("w", "A", 1), ("e", "A", 1), names=names), names)
    assert (survey.sites, survey.stations) == (("e/A/1", "w/A/1"), ("e/A", "w/A"))


def test_a_list_of_one_is_the_plain_name():
    data = table((7,), names=["plot"])
    survey = read(data, ["plot"])
    assert survey.layout == read(data, "plot").layout
    assert (survey.site_labels, survey.stations) == ((7,), ())


def test_different_parts_never_share_a_name():
    survey = read(table(("a/b", "c"), ("a", "b/c"), ("a\\", "b/c"), ("a/b\\", "c")))
    stations = dict(zip(survey.sites, survey.stations, strict=True))
    assert len(stations) == 4
    assert (stations[r"a\/b/c"], stations[r"a/b\/c"]) == ("a/b", "a")


def test_spacer_rows_and_blank_sites_are_dropped():
    data = table(("A", 1), ("A", None), ("B", 1), ("C", 1))
    survey = read(data.assign(kelp=[1, 0, None, None, None, None, 0, 1]))
    assert (survey.sites, survey.stations) == (("A/1", "C/1"), ("A", "C"))


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ([("A", 1), ("A", None)], "'plot' is blank in row 2"),
        ([("A", 1), ("a", 2)], "'station' has both 'A' and 'a'"),
        ([("A", "x"), ("A", "X")], "both 'A/X' and 'A/x'"),
        ([("A", 1), ("A", 1)], "row 0 and row 2 are for site 'A/1' and time 1"),
    ],
)
def test_slips_are_refused(sites, message):
    with pytest.raises(ValueError, match=message):
        read(table(*sites))


def test_other_forms_take_several_columns():
    data = table(("A", 1), ("B", 1))
    wide = from_long(data.assign(species="otter"), "species", "kelp", unlisted="absent", site=SITE)
    counts = pd.DataFrame([["otter", 1, 0, 1, 0]], columns=["taxon", *"wxyz"])
    metadata = data.drop(columns="kelp").set_axis(list("wxyz"))
    for survey in read(wide), read(from_samples(counts, metadata)):
        assert (survey.sites, survey.states.ravel().tolist()) == (("A/1", "B/1"), [1, 0, 1, 0])


def test_covariates_join_on_the_site_or_on_its_station():
    def depths(**columns):
        data, second = table(("A", 1), ("A", 2), ("B", 1)), pd.DataFrame(columns)
        return join_covariates(data, second, ["depth"], site=SITE).depth.tolist()[::2]

    assert depths(station=list("BAA"), plot=[1, 2, 1], depth=[3, 4, 5]) == [5, 4, 3]
    assert depths(site=["B/1", "A/2", "A/1"], depth=[3, 4, 5]) == [5, 4, 3]
    assert depths(station=list("BA"), depth=[3, 4]) == [4, 4, 3]
    with pytest.raises(ValueError, match="has 'plot' but not 'station'"):
        depths(plot=[1, 2], depth=[3, 4])


def test_a_model_keeps_its_stations_effort_and_period(tmp_path):
    index = pd.MultiIndex.from_product([["A", "B"], [1, 2], range(12)], names=[*SITE, "time"])
    states = np.random.default_rng(0).integers(2, size=(48, 2))
    data = pd.DataFrame(states, index, ["a", "b"]).assign(nights=[1, 4] * 24).reset_index()
    quick = {"max_sweeps": 60, "n_jobs": 1, "show_progress": False}
    learned = LabeledDBNDiscovery(site=SITE, effort="nights", period=4, **quick).fit(data).model_
    learned.save(tmp_path / "model.json")
    model = LabeledDBN.load(tmp_path / "model.json")
    survey = model.posterior_.survey
    assert (model.layout, model.layout.site) == (learned.layout, ("station", "plot"))
    assert (survey.stations, survey.period) == (("A", "A", "B", "B"), 4)
    assert survey.effort == pytest.approx(np.log([0.5, 2] * 24))

    assert model.at_site(("B", 1)).site_ == model.at_site("B/1").site_ == "B/1"
    for sites in ["B/1"], [("B", 1)], ("B", 1), ("B/1",), "B/1":
        assert set(model.forecast(data, 1, sites=sites).site) == {"B/1"}
    assert set(model.forecast(steps=1, sites=("A/2", ("B", 1))).site) == {"A/2", "B/1"}
    with pytest.raises(ValueError, match="no site 'B/3'"):
        model.forecast(steps=1, sites=[("B", 3)])

    later = data[data.station == "B"].assign(time=data.time + 12)
    assert model.read(later).stations == ("B", "B")
    assert model.read([later]).sites == ("B/1", "B/2")
    expected = learned.predict_proba(later)
    model.set_layout(site=["reef", "quadrat"])
    renamed = later.rename(columns={"station": "reef", "plot": "quadrat"})
    assert model.predict_proba(renamed).equals(expected)

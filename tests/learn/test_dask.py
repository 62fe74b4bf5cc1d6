"""Worker processes give the same answer as this one, even when a worker dies."""

import os
import signal
from functools import cache

import pandas as pd
import pytest
from joblib import parallel_config
from webs import chain_web, survey_of

from pgmpy_ldbn import Consensus, LabeledDBNEstimator, k_graph


def web_estimator(size, sites):
    web = k_graph(size, k=2, positive=size // 2, seed=0).model
    web.set_parameters(epsilon=0.8, rho_plus=0.8, rho_minus=0.8)
    return LabeledDBNEstimator(survey_of(web, sites))


def default_method(n_jobs):
    """With blanks, so that the chains also carry hidden states from task to task."""
    data = survey_of(chain_web(["protected"]), sites=12, steps=40)
    data["crab"] = data["crab"].mask(data.index % 9 == 0)
    return [LabeledDBNEstimator(data, covariates=["protected"]).estimate(n_jobs=n_jobs)]


def published_method(n_jobs):
    """On enough variables that joblib would scatter an array with a row for each."""
    return [web_estimator(64, sites=4).estimate("published", max_indegree=2, n_jobs=n_jobs)]


def by_site(n_jobs):
    return Consensus.by_site(web_estimator(6, sites=8), method="published", n_jobs=n_jobs).models


every_job = pytest.mark.parametrize("job", [default_method, published_method, by_site])


@cache
def in_this_process(job):
    return job(n_jobs=1)


def assert_same(models, expected):
    assert models == expected
    for model, twin in zip(models, expected, strict=True):
        pd.testing.assert_frame_equal(model.edge_probabilities(), twin.edge_probabilities())


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "threads_per_worker": 1}
    # Even without a dashboard the scheduler serves HTTP, so give it a free port.
    options |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@every_job
def test_a_dask_cluster_gives_the_same_answer(client, job):
    expected = in_this_process(job)
    with parallel_config(backend="dask"):
        assert_same(job(n_jobs=-1), expected)


@pytest.fixture
def killer(client):
    from distributed import SchedulerPlugin

    class Killer(SchedulerPlugin):
        """Once two tasks are done, kills the next worker to be handed one."""

        def __init__(self, pids):
            self.pids, self.done, self.lost_task, self.finished_elsewhere = pids, 0, None, False

        def transition(self, key, start, finish, *args, **kwargs):
            if finish == "memory":
                self.done += 1
                self.finished_elsewhere |= key == self.lost_task
            elif finish == "processing" and self.done >= 2 and self.lost_task is None:
                self.lost_task = key
                os.kill(self.pids[scheduler.tasks[key].processing_on.address], signal.SIGKILL)

    client.wait_for_workers(2)  # the cluster replaces a dead worker
    scheduler, plugin = client.cluster.scheduler, Killer(client.run(os.getpid))
    scheduler.add_plugin(plugin, name="killer")
    yield plugin
    scheduler.remove_plugin("killer")


@every_job
def test_a_killed_worker_does_not_change_the_answer(killer, job):
    expected = in_this_process(job)
    with parallel_config(backend="dask"):
        assert_same(job(n_jobs=-1), expected)
    assert killer.finished_elsewhere


@every_job
def test_local_processes_give_the_same_answer(job):
    expected = in_this_process(job)
    # joblib shares large arrays as read-only maps. Here every array counts as large.
    with parallel_config(backend="loky", max_nbytes=0):
        assert_same(job(n_jobs=2), expected)

import os
import pickle
import signal
import threading

import numpy as np
import pytest
from support import purity, write_lines

import w2v_c
from w2v_c import FastText, KeyedVectors, Word2Vec
from w2v_c._training.backends.dask import Cluster
from w2v_c._training.backends.dask_corpus import _head
from w2v_c._training.backends.dask_state import WorkerLost, call_on, pin
from w2v_c.cli import main
from w2v_c.corpora.encoded import EncodedCorpus, Reading
from w2v_c.corpora.sources import ListSource
from w2v_c.models.callbacks import CallbackAny2Vec

distributed = pytest.importorskip("distributed")
SETTINGS = {"vector_size": 16, "sample": 0, "sg": 1, "epochs": 2}
# Even without a dashboard the scheduler serves HTTP, on port 8787 unless it is given an address.
LOOPBACK = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, **LOOPBACK}
    with distributed.LocalCluster(processes=True, **options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def shards(sentences, tmp_path):
    return [write_lines(tmp_path / f"{part}.txt", sentences[part::4]) for part in range(4)]


def test_files_give_an_ordinary_model_with_loss_and_callbacks(client, shards, sentences, tmp_path):
    seen = []

    class Watch(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(purity(model.wv))

    model = Word2Vec(corpus_file=shards, client=client, callbacks=[Watch()], **SETTINGS)
    local = Word2Vec(sentences, **SETTINGS)
    assert len(seen) == 2 and min(seen) > 0.9 and model.corpus_total_words == local.corpus_total_words
    assert all(
        model.wv.get_vecattr(word, "count") == local.wv.get_vecattr(word, "count") for word in local.wv.index_to_key
    )
    assert model.loss_history[-1] == pytest.approx(local.loss_history[-1], rel=0.06)
    assert model.train(corpus_file=shards, epochs=1) == (36_000, 36_000)
    model.save(tmp_path / "model")
    assert Word2Vec.load(tmp_path / "model").train(sentences, epochs=1) == (36_000, 36_000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("share", "expected"), [([["a", "b", "a", "b"]], [1, 0, -1]), ([], [-1])])
def test_the_head_of_a_share_ends_a_sentence_without_a_warning(share, expected):
    head = _head(EncodedCorpus(ListSource(share), Reading(), True), ["b", "a"], 3)
    assert head.dtype == np.int32 and head.tolist() == expected


def test_a_bag_trains_fasttext(client, sentences):
    bag = pytest.importorskip("dask.bag").from_sequence(sentences, npartitions=3)
    assert purity(FastText(bag, client=client, bucket=5000, **SETTINGS).wv) > 0.95


def test_the_command_shares_out_one_file_and_keeps_a_checkpoint(client, corpus_file, tmp_path, capsys):
    command = ["train", corpus_file, "--scheduler", client.scheduler.address, "--checkpoint", tmp_path / "checkpoint"]
    for name in ("first", "again"):
        assert (
            main(
                [
                    *map(str, command),
                    *["-cbow", "0", "-size", "16", "-iter", "2", "-sample", "0", "-output"],
                    str(tmp_path / name),
                ]
            )
            == 0
        )
    assert (
        "36,000 words" in capsys.readouterr().err
        and (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes()
    )
    assert purity(KeyedVectors.load_word2vec_format(tmp_path / "first")) > 0.95


def test_a_file_in_the_home_folder_is_shared_out(client, corpus_file):
    home = dict.fromkeys(["HOME", "USERPROFILE"], str(corpus_file.parent))
    client.run(lambda: os.environ.update(home))
    model = Word2Vec(client=client)
    model.build_vocab(corpus_file=f"~/{corpus_file.name}")
    assert model.corpus_total_words == 36_000


def test_the_cluster_listens_on_loopback_and_free_ports(client):
    scheduler = client.cluster.scheduler
    assert scheduler.http_server.address == scheduler.ip == "127.0.0.1" and scheduler.http_server.port != 8787
    assert set(client.run(lambda dask_worker: dask_worker.http_server.address).values()) == {"127.0.0.1"}


def test_a_missing_shard_or_another_version_fails_by_name(client, shards):
    with pytest.raises(FileNotFoundError, match="absent.txt does not exist on the worker"):
        Word2Vec(corpus_file=[*shards, "absent.txt"], client=client)
    worker = min(client.nthreads())
    client.run(lambda: setattr(__import__("w2v_c"), "__version__", "0.0"), workers=[worker])
    try:
        with pytest.raises(RuntimeError, match=f"{worker} has w2v_c version 0.0"):
            Word2Vec(corpus_file=shards, client=client)
    finally:
        client.run(lambda version: setattr(__import__("w2v_c"), "__version__", version), w2v_c.__version__)


def test_a_worker_killed_in_mid_epoch_costs_only_time(client, shards, monkeypatch, caplog):
    expected = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
    victim, submit, rounds = max(client.run(os.getpid).values()), Cluster._submit, []

    def submit_and_kill(engine, step):
        rounds.append(step)
        if len(rounds) == 13:
            os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        return submit(engine, step)

    monkeypatch.setattr(Cluster, "_submit", submit_and_kill)
    model = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
    assert "a worker was lost" in caplog.text and 0 < rounds[12].start < 1
    np.testing.assert_array_equal(model.wv.vectors, expected.wv.vectors)


def test_workers_lost_more_often_than_an_epoch_lasts_still_finish(client, shards, monkeypatch):
    client.wait_for_workers(2, timeout=60)
    expected = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
    submit, rounds = Cluster._submit, []

    def lose_every_fifth(engine, step):
        rounds.append(step)
        if len(rounds) % 5 == 0:
            raise WorkerLost
        return submit(engine, step)

    monkeypatch.setattr(Cluster, "_submit", lose_every_fifth)
    model = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
    np.testing.assert_array_equal(model.wv.vectors, expected.wv.vectors)


@pytest.mark.parametrize("how", ["lifetime", "retire_workers"])
def test_a_worker_that_retires_costs_only_time(how, client, shards, monkeypatch, caplog):
    client.wait_for_workers(2, timeout=60)
    expected = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
    leaver, submit, rounds = max(client.nthreads()), Cluster._submit, []

    def end_lifetime(dask_worker):
        dask_worker.loop.add_callback(dask_worker.close_gracefully, restart=True)

    def submit_and_retire(engine, step):
        rounds.append(step)
        futures = submit(engine, step)
        if len(rounds) == 13 and how == "lifetime":
            client.run(end_lifetime, workers=[leaver])
        elif len(rounds) == 13:
            threading.Thread(target=client.retire_workers, args=([leaver],)).start()
        return futures

    monkeypatch.setattr(Cluster, "_submit", submit_and_retire)
    model = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
    assert "a worker was lost" in caplog.text and rounds[-1].stop == 1
    np.testing.assert_array_equal(model.wv.vectors, expected.wv.vectors)


def test_a_pinned_value_survives_a_spill_and_is_never_copied():
    pickled = pickle.dumps(pin(value := [threading.Lock()]))
    assert call_on(lambda found: found, pickle.loads(pickled)) is value
    with pytest.raises(WorkerLost):
        call_on(len, pickle.loads(pickled))


def test_a_worker_with_many_threads_learns_and_can_be_deterministic(shards):
    options = {"n_workers": 2, "threads_per_worker": 2, **LOOPBACK}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        shared = Word2Vec(corpus_file=shards, client=client, **SETTINGS)
        first, second = (Word2Vec(corpus_file=shards, client=client, deterministic=True, **SETTINGS) for _ in range(2))
    assert min(purity(shared.wv), purity(first.wv)) > 0.95
    np.testing.assert_array_equal(first.wv.vectors, second.wv.vectors)

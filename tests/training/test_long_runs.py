import os
import signal
import sys

import numpy as np
import pytest
from support import purity, run_python

from w2v_c import FastText, Word2Vec
from w2v_c._training.backends.replicas import Replica, Team
from w2v_c._training.epochs import Job
from w2v_c.corpora.encoded import Stretch

SETTINGS = {"vector_size": 16, "sample": 0, "deterministic": True, "workers": 3, "epochs": 3}


@pytest.mark.parametrize(
    "options",
    [{"sg": 1}, {"sg": 0}, {"sg": 1, "hs": 1, "kernel": "blas"}, {"softmax": True}, {"bucket": 5000}],
    ids=str,
)
def test_deterministic_training_repeats_exactly_and_learns(sentences, corpus_file, options):
    kind = FastText if "bucket" in options else Word2Vec
    first, second = kind(sentences, **SETTINGS, **options), kind(corpus_file=corpus_file, **SETTINGS, **options)
    np.testing.assert_array_equal(first.wv.vectors, second.wv.vectors)
    assert first.loss_history == second.loss_history and purity(first.wv) > 0.95


RUN = f"""
import os, signal, sys, zlib, w2v_c
from w2v_c._training import tuning
from w2v_c._training.checkpoint import Checkpoint
tuning.WORDS_FOR_A_REPLICA = 1
saves, save = [], Checkpoint.save
def save_then_die(*arguments):
    save(*arguments)
    saves.append(1)
    if len(saves) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
Checkpoint.save = save_then_die
model = w2v_c.Word2Vec(corpus_file=sys.argv[1], checkpoint=sys.argv[2], checkpoint_seconds=0, **{SETTINGS})
print(len(saves), zlib.crc32(model.wv.vectors), model.loss_history)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_same_bits_under_any_hash_seed(corpus_file, tmp_path):
    def run(checkpoint, die_after, hash_seed):
        return run_python(
            RUN, corpus_file, tmp_path / checkpoint, die_after, env={**os.environ, "PYTHONHASHSEED": hash_seed}
        )

    all_saves, expected = run("whole", 0, "1").stdout.split(" ", 1)
    assert run("broken", 13, "2").returncode == -signal.SIGKILL
    assert run("broken", 0, "3").stdout == f"{int(all_saves) - 13} {expected}"


def test_a_finished_checkpoint_is_reused_and_another_runs_is_refused(sentences, tmp_path):
    settings = {"vector_size": 8, "epochs": 2, "workers": 2, "checkpoint": tmp_path / "checkpoint"}
    first = Word2Vec(sentences, **settings)
    np.testing.assert_array_equal(Word2Vec(sentences, **settings).wv.vectors, first.wv.vectors)
    with pytest.raises(ValueError, match="differs in: window"):
        Word2Vec(sentences, window=3, **settings)
    with pytest.raises(ValueError, match="differs in: corpus"):
        Word2Vec([*sentences[:-2], sentences[-1], sentences[-2]], **settings)


def test_a_team_reports_the_rows_that_it_moved_and_leaves_the_shared_ones(model):
    plan, ids = model._plan(), np.array([3, 5, 8, 5, -1] * 50, np.int32)
    before = {name: matrix.copy() for name, matrix in plan.matrices.items()}
    jobs = [Job(Stretch(ids, 0, len(ids), 0), 1, 0.02, 0.02)]
    (_, ours), (_, expected) = Team(plan, 2).train(jobs), Replica(plan).train(jobs)
    assert ours["inputs"][0].tolist() == [3, 5, 8]
    for name, (rows, values) in expected.items():
        np.testing.assert_array_equal(plan.matrices[name], before[name])
        np.testing.assert_allclose(ours[name][1][np.searchsorted(ours[name][0], rows)], values, atol=1e-6)

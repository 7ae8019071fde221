"""Training tasks. Imports are inside them, so that no side is charged the memory of another's library."""

import gzip
import itertools
import shlex
import subprocess
import sys
import tempfile
from collections import deque
from importlib import import_module
from pathlib import Path


def corpus_argument(run, feed, path):
    from . import inputs

    if feed in ("lists", "generator"):
        sentences = inputs.token_lists(path)
        return {"sentences": list(sentences) if feed == "lists" else sentences}
    return {"corpus_file": inputs.gzipped(run) if feed == "gzip" else path}


def scores_of(run, wv):
    from .quality import word_scores

    return word_scores(run, wv.index_to_key, wv.vectors)


def train(run, library, model="Word2Vec", feed="file", made=None, **settings):
    from . import inputs

    trainer = getattr(import_module(f"{library}.models"), model)
    corpus = corpus_argument(run, feed, inputs.made(run, made) if made else run.corpus)
    with run:
        wv = trainer(**corpus, **{"workers": run.workers, "seed": run.seed, **settings}).wv
    if not made:
        return scores_of(run, wv)
    from .quality import group_scores

    return group_scores(wv.index_to_key, wv.vectors, inputs.groups_of(made))


def read_then_train(run, feed, **settings):
    from . import inputs

    if feed == "gzip":
        with gzip.open(inputs.gzipped(run)) as file, run:
            deque(iter(lambda: file.read(1 << 20), b""), maxlen=0)
    else:
        with run:
            deque(inputs.token_lists(run.corpus), maxlen=0)
    return train(run, "w2v_c", feed="lists", **settings)


def program(run, command, output_flags="-binary 1"):
    """A program that takes word2vec.c's flags, on gensim's default settings for skip-gram."""
    from w2v_c import KeyedVectors

    flags = f"-size 100 -window 5 -negative 5 -sample 1e-3 -min-count 5 -iter 5 -alpha 0.025 -cbow 0 {output_flags}"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "vectors.bin")
        files = ["-train", run.corpus, "-output", output, "-threads", str(run.workers)]
        with run:
            subprocess.run([*shlex.split(command), *files, *flags.split()], check=True, stdout=subprocess.DEVNULL)
        return scores_of(run, KeyedVectors.load_word2vec_format(output, binary=True, unicode_errors="replace"))


def command(run):
    return program(run, f"{shlex.quote(sys.executable)} -m w2v_c train -debug 0")


def tiny(run, library):
    with open(run.corpus) as file:
        sentences = [line.split() for line in itertools.islice(file, 100)]
    with run:
        import_module(f"{library}.models").Word2Vec(sentences, min_count=1, workers=run.workers)


def build_vocab(run, library, feed):
    model = import_module(f"{library}.models").Word2Vec(workers=run.workers)
    corpus = corpus_argument(run, feed, run.corpus)
    with run:
        model.build_vocab(corpus.get("sentences"), corpus.get("corpus_file"))


def one_epoch(run, **settings):
    """Training alone, without reading the text."""
    from w2v_c.models import Word2Vec, callbacks

    class Timer(callbacks.CallbackAny2Vec):
        def on_epoch_begin(self, model):
            run.__enter__()

        def on_epoch_end(self, model):
            run.__exit__()

    Word2Vec(corpus_file=run.corpus, epochs=1, callbacks=[Timer()], **{"workers": run.workers, **settings})


def repeated(run, times, **settings):
    """CBOW, as skip-gram does less for each word of a longer run."""
    from w2v_c import Word2Vec

    with run:
        Word2Vec(corpus_file=[run.corpus] * times, min_count=5 * times, epochs=1, workers=run.workers, **settings)


def bytes_received(dask_worker):
    log = dask_worker.transfer_incoming_log  # of the latest transfers alone
    return sum(each["total"] for each in log) * dask_worker.state.transfer_incoming_count_total / max(len(log), 1)


def cluster(run, processes, times=1, **settings):
    """Also reports the rounds, and what each worker received in one on average."""
    from dask.distributed import Client, LocalCluster

    from w2v_c import Word2Vec

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    settings = {"sg": 1, "seed": run.seed, "min_count": 5 * times, **settings}
    with LocalCluster(n_workers=processes, **options) as local, Client(local) as client:
        with run:
            model = Word2Vec(corpus_file=[run.corpus] * times, client=client, **settings)
        received = client.run(bytes_received).values()
        rounds = local.scheduler.task_prefixes["merge"].state_counts["memory"] / processes
    return {**scores_of(run, model.wv), "rounds": rounds, "MB a round": sum(received) / processes / rounds / 1e6}

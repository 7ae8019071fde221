"""Train at random settings on several kinds of corpus, on one worker beside gensim, and compare the scores."""

import argparse
import json
import logging
import time
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np

from .paragraphs import tagged
from .quality import as_ours
from .sweep_corpora import CORPORA, DOCUMENTS

SHORT = 0.94  # of gensim's score
NEAR = 0.85  # a miss by less is run again on three seeds
WHOLE_SENTENCE = 10_000
CHOICES = {
    "sg": [0, 1],
    "negative": [0, 0, 0, 1, 2, 5, 5, 10, 15, 30, 50],  # 0 stands for hs=1
    "window": [2, 3, 5, 5, 10, 20, 50, WHOLE_SENTENCE],
    "vector_size": [16, 32, 64, 100, 128, 300],
    "epochs": [1, 2, 3, 5, 10, 15, 30],
    "sample": [0, 1e-3, 1e-4],
    "alpha": [0.01, 0.025, 0.025, 0.05, 0.075, 0.1],
    "ns_exponent": [-0.5, 0, 0.5, 0.75, 0.75, 1],
}
KINDS = [*(("Word2Vec", name) for name in CORPORA), ("FastText", "text"), *(("Doc2Vec", name) for name in DOCUMENTS)]


def row_updates(sentences, settings):
    """About how many rows of 100 floats gensim updates: the measure of a cell's cost."""
    lengths = np.array([len(sentence) for sentence in sentences])
    context = np.minimum(settings["window"] + 1, lengths - 1)
    decisions = settings["negative"] + 1 if settings["negative"] else 10
    rows = context * decisions if settings["sg"] else context / 2 + decisions
    return settings["epochs"] * (lengths * rows).sum() * (settings["vector_size"] + 100) / 200


def draw_cells(seed, corpus_of, budget):
    """An endless run of (model, corpus name, settings). A cell over the budget loses epochs, or is drawn again."""
    random = np.random.default_rng(seed)
    while True:
        for model, name in KINDS:
            limit = budget / (3 if model == "FastText" else 1)
            while True:
                settings = {key: values[random.integers(len(values))] for key, values in CHOICES.items()}
                affordable = int(settings["epochs"] * limit / row_updates(corpus_of(name).sentences, settings))
                if affordable:
                    break
            settings.update(epochs=min(settings["epochs"], affordable), hs=int(not settings["negative"]))
            if model == "Doc2Vec":
                sg = settings.pop("sg")
                settings.update(dm=1 - sg, dbow_words=sg * int(random.integers(2)))
            yield model, name, settings | ({"bucket": 200_000} if model == "FastText" else {})


def train(library, model, corpus, settings, seed):
    """The score, or NaN after an error, and the processor's seconds."""
    trainer = getattr(import_module(f"{library}.models"), model)
    given, started = tagged(library, corpus.sentences) if model == "Doc2Vec" else corpus.sentences, time.process_time()
    try:
        wv = getattr(trainer(given, workers=1, seed=seed, **settings), "dv" if model == "Doc2Vec" else "wv")
    except ValueError:
        return np.nan, time.process_time() - started
    seconds = time.process_time() - started
    is_whole = np.isfinite(wv.vectors).all()
    return float(corpus.score(as_ours(wv.index_to_key, wv.vectors))) if is_whole else np.nan, seconds


class Sweep:
    """With a `scores_file`, gensim's scores are kept there between runs. Its times never are."""

    def __init__(self, corpus_file, data, scores_file=None):
        self.corpus_of = cache(lambda name: (CORPORA | DOCUMENTS)[name](corpus_file, data))
        self.scores_file = scores_file and Path(scores_file)

    def gensim(self, model, name, settings, seed):
        key = json.dumps([model, name, settings, seed])
        if self.scores_file and self.scores_file.exists():
            kept = dict(map(json.loads, self.scores_file.read_text().splitlines()))
            if key in kept:
                return kept[key], np.nan
        score, seconds = train("gensim", model, self.corpus_of(name), settings, seed)
        if self.scores_file:
            with open(self.scores_file, "a") as file:
                print(json.dumps([key, score]), file=file)
        return score, seconds

    def compare(self, model, name, settings):
        """The mean (score, seconds) of gensim and of w2v_c, or None where gensim is at chance."""
        corpus = self.corpus_of(name)
        theirs = [self.gensim(model, name, settings, 1)]
        if not theirs[0][0] > corpus.chance:
            return None
        ours = [train("w2v_c", model, corpus, settings, 1)]
        if NEAR <= ours[0][0] / theirs[0][0] < SHORT:
            theirs += [self.gensim(model, name, settings, seed) for seed in (2, 3)]
            ours += [train("w2v_c", model, corpus, settings, seed) for seed in (2, 3)]
        return np.mean(theirs, axis=0), np.mean(ours, axis=0)


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    parser.add_argument("corpus", help="a text file with one sentence a line; its first million words are used")
    parser.add_argument("--data", required=True, help="a folder with eval/, sessions/, graphs/ and labelled/")
    parser.add_argument("--seed", type=int, default=0, help="of the draw; report one that you did not tune on")
    parser.add_argument("--cells", type=int, default=60, help="how many to score")
    parser.add_argument("--budget", type=float, default=1e8, help="the most row updates that gensim makes in a cell")
    parser.add_argument("--scores", help="keep gensim's scores in this file; a kept cell is not timed")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    sweep, ratios, speeds, skipped = Sweep(options.corpus, options.data, options.scores), [], [], 0
    print("| Model | Corpus | Settings | gensim | w2v_c | Ratio | Speed |\n|---|---|---|--:|--:|--:|--:|")
    for model, name, settings in draw_cells(options.seed, sweep.corpus_of, options.budget):
        if (result := sweep.compare(model, name, settings)) is None:
            skipped += 1
            continue
        (their_score, their_seconds), (our_score, our_seconds) = result
        ratios.append(np.nan_to_num(our_score / their_score))
        speeds.append(their_seconds / our_seconds)
        listed = " ".join(f"{key}={value}" for key, value in settings.items())
        ratio = f"{ratios[-1]:.2f}" + " **short**" * int(ratios[-1] < SHORT)
        cells = model, name, listed, f"{their_score:.3f}", f"{our_score:.3f}", ratio, f"{speeds[-1]:.1f}x"
        print(f"| {' | '.join(cells)} |", flush=True)
        if len(ratios) == options.cells:
            break
    short, slower = int((np.array(ratios) < SHORT).sum()), int((np.array(speeds) < 1).sum())
    print(
        f"\n{len(ratios)} cells, and {skipped} left out where gensim is at chance: {short} short, {slower} slower; "
        f"mean ratio {np.minimum(ratios, 2).mean():.3f}, lowest {min(ratios):.2f}; "
        f"median speed {np.median(speeds):.1f}x, lowest {np.min(speeds):.1f}x"
    )
    return bool(short or slower)


if __name__ == "__main__":
    raise SystemExit(main())

"""Seeded corpora and measures that many tests share."""

import subprocess
import sys

import numpy as np

TOPICS, WORDS_PER_TOPIC = 8, 25


def topic_sentences(count=3000, seed=0, length=12):
    """Each sentence draws on one topic. `t3w7` is word 7 of topic 3."""
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(2, WORDS_PER_TOPIC + 2)
    words = random.choice(WORDS_PER_TOPIC, (count, length), p=chances / chances.sum())
    return [
        [f"t{topic}w{word}" for word in row]
        for topic, row in zip(random.integers(TOPICS, size=count), words, strict=True)
    ]


def purity(wv):
    """The share of each word's five nearest neighbours that are of its own topic. Chance is 0.12."""
    found = zip(wv.index_to_key, wv.most_similar_batch(wv.index_to_key, topn=5), strict=True)
    return np.mean([other[:2] == word[:2] for word, neighbours in found for other, _ in neighbours])


def write_lines(path, sentences):
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    return path


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

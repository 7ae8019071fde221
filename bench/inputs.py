"""Generated corpora. In each, the integer n belongs to group n % groups, which the vectors should recover."""

import gzip
import shutil
from pathlib import Path

import numpy as np


def groups_of(name):
    return {"walks-34": 2, "walks-2000": 20}.get(name, 100)


def walks(random, nodes, groups):
    """Walks of 80 steps on a graph where each node links to about 10 others, 3 in 10 of them outside its group."""
    ends = random.integers(nodes, size=(nodes, 5))
    inside = random.random(ends.shape) > 0.3
    ends = np.where(inside, ends // groups * groups + np.arange(nodes)[:, None] % groups, ends)
    starts = np.repeat(np.arange(nodes), 5)
    sources, targets = np.concatenate([starts, ends.ravel()]), np.concatenate([ends.ravel(), starts])
    targets, degrees = targets[np.argsort(sources)], np.bincount(sources)
    offsets = np.cumsum(degrees) - degrees
    steps = [random.permutation(np.tile(np.arange(nodes), 10 if nodes < 10_000 else 2))]
    for _ in range(79):
        steps.append(targets[offsets[steps[-1]] + random.integers(degrees[steps[-1]])])
    return np.stack(steps, axis=1).tolist()


def zipf_sentences(random, items, lengths, groups):
    """Zipf-distributed items, half of them moved into their sentence's group."""
    ids = np.exp(random.random(lengths.sum()) * np.log(items)).astype(np.int64)
    topics = np.repeat(random.integers(groups, size=len(lengths)), lengths)
    ids = np.where(random.random(len(ids)) < 0.5, ids // groups * groups + topics, ids)
    return (part.tolist() for part in np.split(ids, np.cumsum(lengths)[:-1]))


def made(run, name):
    path, random, groups = Path(run.work, f"{name}.txt"), np.random.default_rng(0), groups_of(name)
    if not path.exists():
        if name == "zipf":
            sentences = zipf_sentences(random, 4_000_000, np.full(1_000_000, 20), groups)
        elif name == "baskets":
            sentences = zipf_sentences(random, 200_000, random.integers(3, 9, 2_000_000), groups)
        else:
            sentences = walks(random, int(name.removeprefix("walks-")), groups)
        with open(path.with_suffix(".tmp"), "w") as file:
            file.writelines(" ".join(map(str, sentence)) + "\n" for sentence in sentences)
        path.with_suffix(".tmp").rename(path)
    return str(path)


def first_half(setup):
    """Half the corpus, for jobs whose peers are slow."""
    path = Path(setup.work, "half-of-" + Path(setup.corpus).name)
    if not path.exists():
        text = Path(setup.corpus).read_bytes()
        path.write_bytes(text[: text.rfind(b"\n", 0, len(text) // 2) + 1])
    return str(path)


def gzipped(run):
    path = Path(run.work, Path(run.corpus).name + ".gz")
    if not path.exists():
        with open(run.corpus, "rb") as source, gzip.open(path, "wb", compresslevel=4) as target:
            shutil.copyfileobj(source, target)
    return str(path)


def token_lists(path):
    with open(path) as file:
        yield from map(str.split, file)

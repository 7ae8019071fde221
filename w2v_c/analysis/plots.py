"""Pictures of word vectors. Each function returns a matplotlib figure, to show or `savefig`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from .._support.arrays import unit_rows
from .._support.checks import check_choice, import_extra
from ..models import KeyedVectors
from ._labels import label_points
from .clustering import cluster_rows

MAX_LABELS = 1000
_COLOURS = (
    "#1f5fa8",
    "#c2410c",
    "#15803d",
    "#a21caf",
    "#0e7490",
    "#854d0e",
    "#be123c",
    "#4338ca",
    "#4d7c0f",
    "#52525b",
)


def _new_axes(width: float, height: float, title: str) -> Any:
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(width, height), layout="constrained")
    return figure.add_subplot(title=title)


def _new_map(points: np.ndarray, title: str, colours: list[str]) -> Any:
    scale = max(len(points) / 70, 1) ** 0.5
    axes = _new_axes(9 * scale, 6.5 * scale, title)
    axes.scatter(*points.T, c=colours, s=14)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.1)
    return axes


def _chosen(wv: KeyedVectors, words: Iterable[Any] | None, neighbours: int, default: int) -> list[Any]:
    if isinstance(words, str):
        raise TypeError("words is one str; pass a list of words")
    keys = wv.index_to_key[:default] if words is None else list(words)
    keys = list(dict.fromkeys([*keys, *(key for found in wv.most_similar_batch(keys, neighbours) for key, _ in found)]))
    if not 2 <= len(keys) <= MAX_LABELS:
        raise ValueError(f"a picture takes 2 to {MAX_LABELS} words, not {len(keys)}; for more, use export_projector")
    return keys


def _principal_plane(points: np.ndarray) -> np.ndarray:
    left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return np.pad(left * values, ((0, 0), (0, 1)))[:, :2]


def plot_words(
    wv: KeyedVectors,
    words: Iterable[Any] | None = None,
    neighbours: int = 0,
    method: str = "pca",
    clusters: int | None = None,
    seed: int | None = 1,
) -> Any:
    """A map of `words` and `neighbours` of each, or of the 100 commonest keys, coloured by cluster."""
    keys = _chosen(wv, words, neighbours, 100)
    units = unit_rows(wv[keys])
    points = _principal_plane(units)
    if check_choice("method", method, ("pca", "tsne")) == "tsne":
        perplexity = min(max(len(keys) / 5, 1), 30)
        tsne = import_extra("sklearn.manifold", "plot").TSNE(
            perplexity=perplexity, init=points * 1e-4, random_state=seed
        )
        points = tsne.fit_transform(units)
    usual = -(-len(keys) // (neighbours + 1)) if neighbours else round((len(keys) / 2) ** 0.5)
    labels = cluster_rows(units, clusters or min(usual, len(_COLOURS)), seed=seed)
    colours = [_COLOURS[label % len(_COLOURS)] for label in labels]
    axes = _new_map(points, "Word vectors, by " + ("PCA" if method == "pca" else "t-SNE"), colours)
    label_points(axes, points, keys, colours)
    return axes.figure


def plot_dendrogram(wv: KeyedVectors, words: Iterable[Any] | None = None, neighbours: int = 0) -> Any:
    """The average-linkage tree of `words` and `neighbours` of each, or of the 40 commonest keys."""
    keys = _chosen(wv, words, neighbours, 40)
    axes = _new_axes(7, 1.2 + 0.19 * len(keys), "Words by cosine distance")
    distances = scipy.spatial.distance.pdist(unit_rows(wv[keys]), "sqeuclidean") / 2
    tree = scipy.cluster.hierarchy.linkage(distances, "average")
    order = scipy.cluster.hierarchy.dendrogram(tree, orientation="right", no_labels=True, ax=axes)["leaves"]
    axes.set_yticks(5 + 10 * np.arange(len(keys)), [str(keys[leaf]) for leaf in order], parse_math=False, size=9)
    axes.set_xlabel("cosine distance")
    return axes.figure


def plot_analogies(wv: KeyedVectors, pairs: Iterable[tuple[Any, Any]]) -> Any:
    """An arrow for each pair, such as ("france", "paris"). Parallel arrows are an analogy."""
    pairs = list(pairs)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise ValueError("pairs must be pairs of words, such as [('france', 'paris'), ('italy', 'rome')]")
    keys = _chosen(wv, [key for pair in pairs for key in pair], 0, 0)
    points, starts = _principal_plane(unit_rows(wv[keys])), {start for start, _ in pairs}
    colours = [_COLOURS[key not in starts] for key in keys]
    axes = _new_map(points, "Pairs, by PCA", colours)
    for start, end in pairs:
        arrow = {"arrowstyle": "->", "color": "#9ca3af", "shrinkA": 3, "shrinkB": 3}
        axes.annotate("", points[keys.index(end)], points[keys.index(start)], arrowprops=arrow)
    label_points(axes, points, keys, colours)
    return axes.figure


def plot_loss(model: Any) -> Any:
    """A model's `loss_history`."""
    history = getattr(model, "loss_history", None)
    if not history:
        raise ValueError("there is no loss to plot: it takes a model that w2v_c trained, not vectors alone")
    axes = _new_axes(6, 4, "Training loss")
    axes.plot(range(1, len(history) + 1), history, marker="o", color=_COLOURS[0])
    axes.set(xlabel="epoch", ylabel="mean loss")
    axes.xaxis.get_major_locator().set_params(integer=True)
    return axes.figure

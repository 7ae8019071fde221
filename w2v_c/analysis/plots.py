"""Pictures of word vectors. Each function returns a matplotlib figure, to show or `savefig`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from .._support.arrays import unit_rows
from .._support.checks import check_choice, check_integer, import_extra
from .._support.keys import as_keys, as_tokens
from ..models import KeyedVectors
from ._keys import chosen_keys, finite_vectors
from ._labels import label_points
from .clustering import cluster_rows

MAX_LABELS = 1000
_COLOURS = (
    "#1f5fa8", "#c2410c", "#15803d", "#a21caf", "#0e7490", "#854d0e", "#be123c", "#4338ca", "#4d7c0f", "#52525b",
)  # fmt: skip


def _new_axes(width: float, height: float, title: str) -> Any:
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(width, height), layout="constrained")
    # Without a canvas of its own, a figure makes a new pixel buffer for each text that it measures, and keeps them all.
    import_extra("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
    return figure.add_subplot(title=title)


def _new_map(points: np.ndarray, title: str, colours: list[str]) -> Any:
    scale = max(len(points) / 70, 1) ** 0.5
    axes = _new_axes(9 * scale, 6.5 * scale, title)
    axes.scatter(*points.T, c=colours, s=14)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.1)
    return axes


def _keys_and_units(wv: KeyedVectors, words: Any, neighbours: int, default: int) -> tuple[list[Any], np.ndarray]:
    """Return `words`, or the first `default` keys, with so many neighbours of each; and their unit vectors."""
    keys = chosen_keys(wv, words, default)
    if check_integer("neighbours", neighbours, 0) and len(keys) <= MAX_LABELS:
        found = wv.most_similar_batch(keys, neighbours)
        keys = list(dict.fromkeys([*keys, *(key for answer in found for key, _ in answer)]))
    if not 2 <= len(keys) <= MAX_LABELS:
        raise ValueError(f"a picture takes 2 to {MAX_LABELS} words, not {len(keys)}; for more, use export_projector")
    return keys, unit_rows(finite_vectors(wv, keys))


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
    """Draw a map of words, coloured by cluster, with labels that keep clear of each other.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    words : list of str or int, optional
        The keys to show, 1,000 at most with their neighbours. By default, the first 100.
    neighbours : int, default 0
        Also show so many neighbours of each.
    method : {"pca", "tsne"}, default "pca"
        How to reduce the vectors to two dimensions. t-SNE keeps neighbours together; PCA keeps large distances.
    clusters : int, optional
        How many clusters to colour. By default, a number that suits the words, up to 10.
    seed : int or None, default 1
        Seeds t-SNE and the clusters.

    Returns
    -------
    matplotlib.figure.Figure
    """
    keys, units = _keys_and_units(wv, words, neighbours, 100)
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
    """Draw the tree that average linkage makes of words, by cosine distance.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    words : list of str or int, optional
        The keys to show, 1,000 at most with their neighbours. By default, the first 40.
    neighbours : int, default 0
        Also show so many neighbours of each.

    Returns
    -------
    matplotlib.figure.Figure
    """
    keys, units = _keys_and_units(wv, words, neighbours, 40)
    axes = _new_axes(7, 1.2 + 0.19 * len(keys), "Words by cosine distance")
    distances = scipy.spatial.distance.pdist(units, "sqeuclidean") / 2
    tree = scipy.cluster.hierarchy.linkage(distances, "average")
    order = scipy.cluster.hierarchy.dendrogram(tree, orientation="right", no_labels=True, ax=axes)["leaves"]
    axes.set_yticks(5 + 10 * np.arange(len(keys)), [str(keys[leaf]) for leaf in order], parse_math=False, size=9)
    axes.set_xlabel("cosine distance")
    return axes.figure


def plot_analogies(wv: KeyedVectors, pairs: Iterable[tuple[Any, Any]]) -> Any:
    """Draw an arrow for each pair of words. Parallel arrows are an analogy.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    pairs : list of (key, key)
        Such as ``[("france", "paris"), ("italy", "rome")]``.

    Returns
    -------
    matplotlib.figure.Figure
    """
    ends = [as_keys(pair, "a pair") for pair in as_tokens(pairs, "pairs")]
    if any(len(pair) != 2 for pair in ends):
        raise ValueError("pairs must be pairs of words, such as [('france', 'paris'), ('italy', 'rome')]")
    keys, units = _keys_and_units(wv, [key for pair in ends for key in pair], 0, 0)
    points, starts = _principal_plane(units), {start for start, _ in ends}
    colours = [_COLOURS[key not in starts] for key in keys]
    axes = _new_map(points, "Pairs, by PCA", colours)
    for start, end in ends:
        arrow = {"arrowstyle": "->", "color": "#9ca3af", "shrinkA": 3, "shrinkB": 3}
        axes.annotate("", points[keys.index(end)], points[keys.index(start)], arrowprops=arrow)
    label_points(axes, points, keys, colours)
    return axes.figure


def plot_loss(model: Any) -> Any:
    """Draw a model's mean loss in each epoch.

    Parameters
    ----------
    model : object
        A trained model with a ``loss_history``, such as a `Word2Vec`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    history = getattr(model, "loss_history", None)
    if not history:
        raise ValueError("there is no loss to plot: it takes a model that w2v_c trained, not vectors alone")
    axes = _new_axes(6, 4, "Training loss")
    axes.plot(range(1, len(history) + 1), history, marker="o", color=_COLOURS[0])
    axes.set(xlabel="epoch", ylabel="mean loss")
    axes.xaxis.get_major_locator().set_params(integer=True)
    return axes.figure

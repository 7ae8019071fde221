"""Turns the contents of fastText's `.bin` files into models, and back."""

import warnings
from typing import Any

import numpy as np

from .._formats import fasttext as facebook
from .._training.tree import Paths
from .._training.vocabulary import counts_of
from ._subword_vectors import FastTextKeyedVectors
lazy from .fasttext import FastText


def _swap_tree_convention(nodes: np.ndarray) -> np.ndarray:
    """Convert to or from fastText's tree, whose nodes count from the leaves up and whose branches are swapped."""
    return np.concatenate([-nodes[-2::-1], nodes[-1:]])


def _vectors_of(contents: facebook.Contents) -> FastTextKeyedVectors:
    settings = contents.settings
    wv = FastTextKeyedVectors(settings["dim"], settings["minn"], settings["maxn"], settings["bucket"])
    wv._set_keys(contents.words)
    if len(wv.key_to_index) < len(wv):
        raise ValueError("two of the model's words decode alike; pass its encoding=")
    wv.expandos["count"], wv.next_index = contents.counts, len(wv)
    wv.vectors_vocab, wv.vectors_ngrams = contents.word_rows, contents.ngram_rows
    wv.adjust_vectors()
    return wv


def load_facebook_vectors(path: Any, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """Load the vectors in a fastText ``.bin`` file, without the weights needed to train on.

    Parameters
    ----------
    path : str, path or binary file
        An unsupervised model, which may be compressed or remote.
    encoding : str
        The encoding of its words. Bytes that do not decode become backslash escapes.

    Returns
    -------
    FastTextKeyedVectors
        Vectors for the model's words and, from their n-grams, for any other.
    """
    return _vectors_of(facebook.read(path, encoding, with_outputs=False))


def load_facebook_model(path: Any, encoding: str = "utf-8") -> FastText:
    """Load the model in a fastText ``.bin`` file, to query or to train further.

    Parameters
    ----------
    path : str, path or binary file
        An unsupervised model, which may be compressed or remote.
    encoding : str
        The encoding of its words. Bytes that do not decode become backslash escapes.

    Returns
    -------
    FastText
        A model with the file's settings and its one objective: negatives, the tree or the softmax.
    """
    contents = facebook.read(path, encoding, with_outputs=True)
    settings, loss = contents.settings, contents.settings["loss"]
    model = FastText(
        vector_size=settings["dim"],
        window=settings["ws"],
        epochs=settings["epoch"],
        negative=0 if loss == facebook.HIERARCHICAL else settings["neg"],
        hs=int(loss == facebook.HIERARCHICAL),
        softmax=loss == facebook.SOFTMAX,
        sg=int(settings["model"] == facebook.SKIP_GRAM),
        min_count=settings["min_count"],
        sample=settings["t"],
    )
    model.wv = _vectors_of(contents)
    model.corpus_total_words, model.train_count, model.raw_vocab = contents.tokens, 1, {}
    model._set_words(contents.words, contents.counts)
    assert contents.outputs is not None
    if model.hs:
        model.syn1 = _swap_tree_convention(contents.outputs)
    else:
        model.syn1neg = contents.outputs
    model._weights.follow(model.wv)
    return model


def save_facebook_model(
    model: FastText, path: Any, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a ``.bin`` file that fastText itself can load.

    Parameters
    ----------
    model : FastText
        The model. The format has one output matrix, so of a tree and negatives it keeps the tree.
    path : str, path or binary file
        Where to write. A file that is there is replaced only once the new one is whole.
    encoding : str
        The encoding for the words.
    lr_update_rate, word_ngrams : int
        Values for fastText's settings of these names, which w2v_c does not use.

    Examples
    --------
    >>> import io
    >>> from w2v_c import FastText
    >>> model = FastText([["red", "apple"], ["green", "apple"]] * 5, vector_size=4, bucket=50)
    >>> save_facebook_model(model, file := io.BytesIO())
    >>> load_facebook_vectors(io.BytesIO(file.getvalue()))["apples"].shape
    (4,)
    """
    wv, counts = model.wv, counts_of(model.wv)
    model._weights.follow(model.wv)
    if not model.hs:
        outputs = np.ascontiguousarray(model._output_vectors("save_facebook_model"))
    elif np.array_equal(model._weights.tree(wv).steps, Paths.of_fasttext(counts).steps):
        outputs = _swap_tree_convention(model.syn1)
    else:
        warnings.warn(
            "this format cannot hold an updated tree, so its weights are left out; save() keeps them", stacklevel=2
        )
        outputs = np.zeros_like(wv.vectors_vocab)
    loss = facebook.HIERARCHICAL if model.hs else facebook.SOFTMAX if model.softmax else facebook.NEGATIVE
    values = (
        model.vector_size, model.window, model.epochs, int(model.min_count), model.negative, word_ngrams,
        loss, facebook.SKIP_GRAM if model.sg else facebook.CBOW,
        len(wv.vectors_ngrams), wv.min_n, wv.max_n if len(wv.vectors_ngrams) else 0, lr_update_rate, model.sample,
    )  # fmt: skip
    settings = dict(zip(facebook.SETTINGS, values, strict=True))
    matrices = wv.vectors_vocab, wv.vectors_ngrams, outputs
    facebook.write(
        path, facebook.Contents(settings, wv.index_to_key, counts, model.corpus_total_words, *matrices), encoding
    )

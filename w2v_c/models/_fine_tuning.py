"""Adapts pretrained vectors to a corpus without wrecking what they know."""

from typing import Any

import numpy as np

from .._support.arrays import row_norms
from .._training import tuning
from .._training.vocabulary import Vocabulary
from .keyedvectors import KeyedVectors


def fine_tune(kind: type, vectors: KeyedVectors, sentences: Any, corpus_file: Any, options: dict[str, Any]) -> Any:
    """What `Word2Vec.from_pretrained` does."""
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(
            f"vectors must be a KeyedVectors, not {vectors!r:.60}; "
            "pass model.wv, or open a file with KeyedVectors.load_word2vec_format"
        )
    if sentences is None and corpus_file is None:
        raise TypeError("from_pretrained needs a corpus to adapt to: pass sentences, or corpus_file=")
    if options.get("checkpoint") is not None:
        raise ValueError("from_pretrained takes no checkpoint=, which holds one run of training, as it makes two")
    length = float(row_norms(vectors.vectors).mean()) if len(vectors) else 0
    if not 0 < length < np.inf:
        raise ValueError("the pretrained vectors are empty, all zero, or not finite")
    model = kind(**{"sg": 1, "vector_size": vectors.vector_size, **options})
    if model.vector_size != vectors.vector_size:
        raise ValueError(f"vector_size is {model.vector_size}, but the pretrained vectors have {vectors.vector_size}")
    # Counts come from the new corpus alone: those of a loaded file are only ranks.
    scaled = vectors.vectors.astype(np.float32) * np.float32(tuning.PRETRAINED_LENGTH / length)
    model.wv = wv = KeyedVectors._of(list(vectors.index_to_key), scaled, np.zeros(len(vectors), np.int64))
    corpus = {"corpus_iterable": sentences, "corpus_file": corpus_file}
    model._vocabulary.keeps_corpus = True
    model.build_vocab(**corpus, update=True)
    if not wv.expandos["count"][: len(vectors)].any():
        # New words are placed by the old ones around them, so they would land anywhere.
        example = f": it has {wv.index_to_key[-1]!r}, and they have {wv.index_to_key[0]!r}" * (len(wv) > len(vectors))
        raise RuntimeError(
            f"the corpus has no word of the pretrained vectors{example}; check that they are spelt alike"
        )
    model._vocabulary.sampled_with = None  # so that old words are subsampled by their new counts
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    wv.vectors_lockf = (np.arange(len(wv)) >= len(vectors)).astype(np.float32)
    model.train(**corpus, **totals)
    wv.vectors_lockf, model.min_alpha_yet_reached = np.ones(1, np.float32), model.alpha
    model.train(**corpus, **totals)
    model._vocabulary = Vocabulary(model.raw_vocab, model._vocabulary.sampled_with)
    return model

import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from support import write_lines

from w2v_c import Phrases, Word2Vec
from w2v_c.corpora import LineSentence
from w2v_c.models.phrases import FrozenPhrases

UNITS = [
    "new york",
    "new york city",
    "bank of the west",
    "bank of",
    "new_york",
    "york_city hall",
    "é ü",
    "a",
    "of",
    "the",
]
UNITS += [f"w{number}" for number in range(60)]
CORPUS = [" ".join(row).split() for row in np.random.default_rng(0).choice(UNITS, (1500, 8))] + [[]]


def by_count(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count / min(worda_count, wordb_count)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"connector_words": ["of", "the"], "threshold": 1},
        {"scoring": "npmi", "threshold": 0.2, "delimiter": " "},
        {"scoring": by_count, "threshold": 0.03, "connector_words": ["of"]},
        {"max_vocab_size": 2500, "threshold": 1, "min_count": 2},
        {"delimiter": "", "threshold": 2},
    ],
)
@pytest.mark.parametrize("shares_counts", [False, True])
def test_it_finds_what_gensim_finds_and_frozen_equals_live(options, shares_counts):
    theirs_kind = pytest.importorskip("gensim.models").Phrases
    # gensim counts the word `a_b` and the pair as one, as we do for its own score, or once `vocab` is set.
    corpus = CORPUS if shares_counts else [[f"<{word.replace('_', '-')}>" for word in line] for line in CORPUS]
    if not shares_counts:
        options = {**options, "connector_words": [f"<{word}>" for word in options.get("connector_words", ())]}
    for _ in range(1 + shares_counts):
        ours, theirs = Phrases(**options), theirs_kind(corpus[:900], **options)
        if shares_counts:
            ours.vocab = {}
        ours.add_vocab(corpus[:900])
        assert dict(ours.vocab) == theirs.vocab
        ours.add_vocab(iter(corpus[900:]))
        theirs.add_vocab(corpus[900:])
        assert dict(ours.vocab) == theirs.vocab and ours.corpus_word_count == theirs.corpus_word_count
        for sentence in corpus[:40]:  # right after the counts change, a sentence is scored on its own
            ours.add_vocab([])
            assert ours[sentence] == theirs[sentence] and ours._cached_finder is None
        assert ours.find_phrases(corpus) == pytest.approx(theirs.find_phrases(corpus))
        joined = list(theirs[corpus])
        for model in (ours, ours.freeze(), pickle.loads(pickle.dumps(ours.freeze()))):
            assert list(model[corpus]) == joined == [model[sentence] for sentence in corpus]
        assert joined != corpus or corpus is not CORPUS
        corpus = joined


@pytest.mark.parametrize("delimiter", ["_", "", "__"])
@pytest.mark.parametrize(("scoring", "threshold"), [("npmi", 0.1), (by_count, 0.01)])
def test_a_second_pass_counts_each_pair_apart_from_what_is_spelt_like_it(scoring, threshold, delimiter, tmp_path):
    corpus = list(Phrases(CORPUS, threshold=1, delimiter=delimiter)[CORPUS]) + CORPUS[:300]
    words = Counter(word for line in corpus for word in line)
    pairs = Counter(pair for line in corpus for pair in pairwise(line))
    Phrases(corpus, 2, threshold, scoring=scoring, delimiter=delimiter).save(tmp_path / "phrases")
    model = Phrases.load(tmp_path / "phrases", **({"scoring": scoring} if callable(scoring) else {}))
    for (first, last), count in pairs.items():
        score = model.scoring(words[first], words[last], count, len(words) + len(pairs), 2, words.total())
        assert model.score_candidate(first, last, [])[1] == (score if score > threshold else None)
    name = f"new{delimiter}york"
    assert model.vocab[name] == words[name] + pairs["new", "york"] > words[name] > 0


def test_npmi_is_at_most_one_even_from_counts_that_add_up():
    corpus = [["a_b"]] * 50 + [["a", "b"]] * 2 + [["a"], ["b"]]
    model = Phrases(corpus, min_count=1, threshold=0.1, scoring="npmi")
    assert model.export_phrases() == {"a_b": pytest.approx(np.log(2 * 56 / 9) / -np.log(2 / 56))}
    model.vocab = dict(model.vocab)
    assert model.export_phrases() == {"a_b": 1}


@pytest.mark.parametrize("sentence", [["a" * 900, "é" * 900], ["a", *["of"] * 3000, "b"]])
@pytest.mark.parametrize("scoring", ["default", "npmi"])
def test_a_long_phrase_is_joined_on_every_call(sentence, scoring):
    model = Phrases([sentence] * 9 + CORPUS, threshold=0.01, scoring=scoring, connector_words=["of"])
    for each in (*[model] * 9, model.freeze()):
        assert each[sentence] == ["_".join(sentence)]


def test_scores_follow_their_formulas():
    corpus = [["a", "b"]] * 8 + [["a", "c"], ["d"]]
    expected = {"default": 7 / 72 * 6, "word2phrase": 7 / 72 * 19, "npmi": np.log(8 * 19 / 72) / -np.log(8 / 19)}
    for scoring, score in expected.items():
        phrases = Phrases(corpus, min_count=1, threshold=0.5, scoring=scoring)
        assert list(phrases.analyze_sentence(["d", "a", "b"])) == [("d", None), ("a_b", pytest.approx(score))]


def test_training_on_phrased_text_equals_training_on_its_lists(tmp_path):
    corpus = LineSentence(write_lines(tmp_path / "text", CORPUS), max_sentence_length=7)
    first = Phrases(corpus, threshold=2, connector_words=["of", "the"])
    phrased = Phrases(first[corpus], threshold=2).freeze()[first[corpus]]
    fast, slow = (Word2Vec(each, vector_size=8, workers=1, epochs=1).wv for each in (phrased, list(phrased)))
    assert fast.index_to_key == slow.index_to_key and {"new_york_city", "bank_of_the_west"} <= set(fast.index_to_key)
    np.testing.assert_array_equal(fast.vectors, slow.vectors)


def test_changes_to_a_model_take_effect_and_are_saved(tmp_path):
    live = Phrases(CORPUS, threshold=5)
    frozen = live.freeze()
    assert live[["new", "york"]] == ["new_york"]
    live.threshold = 1e9
    assert live[["new", "york"]] == ["new", "york"]
    del frozen.phrasegrams["new_york"]
    frozen.phrasegrams["never_seen"] = float("inf")
    frozen.save(tmp_path / "frozen")
    for model in (frozen, FrozenPhrases.load(tmp_path / "frozen"), Phrases.load(tmp_path / "frozen")):
        assert model[["new", "york", "never", "seen", "é", "ü"]] == ["new", "york", "never_seen", "é_ü"]


def test_a_scorer_that_is_missing_after_a_load_is_an_error_until_passed(tmp_path):
    phrases = Phrases(CORPUS, threshold=0.5, scoring=lambda **counts: by_count(**counts))
    phrases.save(tmp_path / "phrases")
    with pytest.raises(RuntimeError, match="scoring=function"):
        Phrases.load(tmp_path / "phrases")[CORPUS[0]]
    assert Phrases.load(tmp_path / "phrases", scoring=by_count).export_phrases() == phrases.export_phrases() != {}


@pytest.mark.parametrize("corpus", [["plain text"], [[1, 2]], "path.txt"])
def test_anything_but_lists_of_strings_is_refused(corpus):
    with pytest.raises(TypeError):
        Phrases(corpus)

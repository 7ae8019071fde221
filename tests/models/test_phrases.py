import pickle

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
def test_two_passes_find_what_gensim_finds_and_frozen_equals_live(options):
    theirs_kind, corpus = pytest.importorskip("gensim.models").Phrases, CORPUS
    for _ in range(2):
        ours, theirs = Phrases(corpus[:900], **options), theirs_kind(corpus[:900], **options)
        ours.add_vocab(iter(corpus[900:]))
        theirs.add_vocab(corpus[900:])
        assert dict(ours.vocab) == theirs.vocab and ours.corpus_word_count == theirs.corpus_word_count
        for sentence in corpus[:40]:  # right after the counts change, a sentence is scored on its own
            ours.add_vocab([])
            assert ours[sentence] == theirs[sentence] and ours._found is None
        assert ours.find_phrases(corpus) == pytest.approx(theirs.find_phrases(corpus))
        joined = list(theirs[corpus])
        for model in (ours, ours.freeze(), pickle.loads(pickle.dumps(ours.freeze()))):
            assert list(model[corpus]) == joined == [model[sentence] for sentence in corpus]
        assert joined != corpus or corpus is not CORPUS
        corpus = joined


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

"""Whatever holds the tokens, the keys are plain, and no corpus is opened just to look at it."""

from collections import deque

import numpy as np
import pytest

from w2v_c import Word2Vec
from w2v_c._support.keys import as_key, as_keys, as_tokens
from w2v_c.corpora import Dictionary
from w2v_c.models import Glove, LsiModel, Phrases, TfidfModel

WALKS = np.random.default_rng(0).integers(0, 9, (300, 6)).tolist()
TEXTS = [[f"w{node}" for node in walk] for walk in WALKS]


class Tensor:
    """The protocols of a PyTorch tensor: its items are tensors too, which hash by address."""

    def __init__(self, values):
        self.values = np.asarray(values)
        self.ndim, self.shape, self.dtype = self.values.ndim, self.values.shape, "torch.int64"

    def __len__(self):
        return len(self.values)

    def __iter__(self):
        return map(Tensor, self.values)

    def tolist(self):
        return self.values.tolist()


class Draining:
    """An iterable, not an iterator, whose items are gone once they are read."""

    def __init__(self, items):
        self.queue, self.opened = deque(items), 0

    def __iter__(self):
        self.opened += 1
        while self.queue:
            yield self.queue.popleft()


def library(name):
    return pytest.importorskip(name)


HOLDERS = {
    "arrow": lambda rows: library("pyarrow").array(rows),
    "arrow chunks": lambda rows: library("pyarrow").chunked_array([rows[:7], rows[7:]]),
    "arrow list scalars": lambda rows: list(library("pyarrow").array(rows)),
    "arrow scalars": lambda rows: [list(library("pyarrow").array(row)) for row in rows],
    "polars": lambda rows: library("polars").Series(rows),
    "polars rows": lambda rows: list(library("polars").Series(rows)),
    "pandas": lambda rows: library("pandas").Series(rows, index=range(5, len(rows) + 5)),
    "pandas on arrow": lambda rows: library("pyarrow").array(rows).to_pandas(types_mapper=library("pandas").ArrowDtype),
    "numpy scalars": lambda rows: [list(row) for row in np.array(rows)],
    "tensor": Tensor,
    "tensor scalars": lambda rows: [list(row) for row in Tensor(rows)],
}


@pytest.mark.parametrize("rows", [WALKS, TEXTS], ids=["int", "str"])
@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("model", [Word2Vec, Glove])
def test_any_holder_gives_the_vectors_that_lists_give(model, holder, rows):
    held, plain = (model(each, vector_size=4, epochs=1, workers=1).wv for each in (HOLDERS[holder](rows), rows))
    assert held.index_to_key == plain.index_to_key and set(map(type, held.index_to_key)) == {type(rows[0][0])}
    np.testing.assert_array_equal(held.vectors, plain.vectors)


@pytest.mark.parametrize("holder", HOLDERS)
def test_any_holder_gives_the_bags_and_phrases_that_lists_give(holder):
    corpus = HOLDERS[holder](TEXTS)
    first = next(iter(corpus))
    dictionary, phrases = Dictionary(corpus), Phrases(corpus, min_count=1, threshold=0.005)
    assert dictionary.token2id == Dictionary(TEXTS).token2id and dict(phrases.vocab) == dict(Phrases(TEXTS).vocab)
    assert dictionary.doc2bow(first) == dictionary.doc2bow(TEXTS[0])
    assert dictionary.doc2idx(first) == dictionary.doc2idx(TEXTS[0])
    assert phrases[first] == phrases[TEXTS[0]] != TEXTS[0]
    assert list(phrases[corpus]) == list(phrases[TEXTS])


MISSING = {
    "None": lambda: None,
    "NaN": lambda: float("nan"),
    "float32 NaN": lambda: np.float32("nan"),
    "NumPy NaT": lambda: np.datetime64("NaT", "s"),
    "masked": lambda: np.ma.masked,
    "NA": lambda: library("pandas").NA,
    "NaT": lambda: library("pandas").NaT,
    "Arrow null": lambda: library("pyarrow").scalar(None, "string"),
}


@pytest.mark.parametrize("missing", MISSING)
@pytest.mark.parametrize("reader", [Word2Vec, Glove, Phrases, Dictionary, lambda rows: Dictionary().doc2bow(rows[0])])
def test_every_missing_value_gets_one_error(reader, missing):
    with pytest.raises(ValueError, match="is a missing value, not a token"):
        reader([["a", MISSING[missing]()]])


def test_a_masked_matrix_has_missing_values():
    with pytest.raises(ValueError, match="missing value"):
        Word2Vec(np.ma.masked_equal(WALKS, 0))


@pytest.mark.parametrize(("name", "table"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")])
def test_a_whole_table_is_refused(name, table):
    with pytest.raises(TypeError, match="pass the column"):
        Word2Vec(getattr(library(name), table)({"tokens": TEXTS}))


def test_what_is_no_list_of_tokens_is_refused_by_name():
    for text in ("a b", b"a b", np.str_("a b"), np.array("a b")):
        with pytest.raises(TypeError, match=r"query is a (str|bytes).*split"):
            as_tokens(text, "query")
    with pytest.raises(TypeError, match=r"sentences\[0\] is a mapping"):
        Word2Vec([{"tokens": ["a"]}])
    for token in (["a"], np.zeros(2), Tensor([1, 2])):
        with pytest.raises(TypeError, match="a token must be"):
            as_key(token)


def test_a_plain_list_is_not_copied():
    tokens = ["a", 1]
    assert as_tokens(tokens) is as_keys(tokens) is tokens


def test_no_model_opens_a_corpus_to_see_what_it_is():
    dictionary = Dictionary(TEXTS)
    bags = [dictionary.doc2bow(text) for text in TEXTS]
    models = [TfidfModel(bags), LsiModel(bags, num_topics=2), dictionary.merge_with(Dictionary(TEXTS))]
    for model, documents in [*((model, bags) for model in models), (Phrases(TEXTS), TEXTS)]:
        corpus = Draining(documents)
        assert list(model[corpus]) == list(model[iter(documents)]) == list(model[documents]) and corpus.opened == 1

import io
import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from w2v_c import FastText, KeyedVectors
from w2v_c._formats.word2vec import encode_keys, read_counts, write_counts
from w2v_c._support.files import read_lines, read_text
from w2v_c._support.signatures import identify
from w2v_c.corpora import Dictionary, MmCorpus
from w2v_c.models.fasttext import load_facebook_model, save_facebook_model

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
awkward_keys = words | st.text("1.e- \t\r\n\x0b\x01\0\xa0\ufeff<ż", max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary() | st.dates(),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.frozensets(words) | st.dictionaries(words | st.integers(), inner)
    ),
    max_leaves=8,
)


@st.composite
def keyed_vectors(draw, keys):
    keys = draw(st.lists(keys, min_size=1, max_size=5, unique=True))
    wv = KeyedVectors(draw(st.integers(1, 4)))
    wv.add_vectors(keys, draw(arrays(np.float32, (len(keys), wv.vector_size), elements=numbers)))
    return wv


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return io.BytesIO(buffer.getvalue())


def assert_same(found, expected):
    assert found.index_to_key == expected.index_to_key and found.vectors.tobytes() == expected.vectors.tobytes()


@seeded
@given(keyed_vectors(st.text() | st.integers() | st.binary() | st.tuples(words)), values)
def test_the_native_format_round_trips(wv, value):
    wv.note = value
    loaded = KeyedVectors.load(written(wv.save))
    assert_same(loaded, wv)
    assert loaded.note == value and type(loaded.note) is type(value)


@seeded
@given(keyed_vectors(awkward_keys), st.booleans())
def test_the_word2vec_formats_round_trip_or_refuse_a_key(wv, binary):
    try:
        file = written(wv.save_word2vec_format, binary=binary)
    except ValueError as error:
        assert "cannot be written" in str(error) and any(set(key) & set(" \t\r\n") for key in wv.index_to_key)
    else:
        assert identify(file.getvalue()) is not None or binary
        assert_same(KeyedVectors.load_word2vec_format(file, binary=binary), wv)


@seeded
@given(keyed_vectors(words | st.just("")), st.sampled_from(["\n", "\r\n", "\r", " \n\n"]), st.sampled_from(" \t"))
def test_text_with_no_header_round_trips_with_any_blanks(wv, line_end, blank):
    text = written(wv.save_word2vec_format, write_header=False).getvalue().decode()
    file = io.BytesIO(text.replace("\n", line_end).replace(" ", blank).encode())
    assert_same(KeyedVectors.load_word2vec_format(file, no_header=True), wv)


@seeded
@given(st.dictionaries(words | st.sampled_from(["", "a b", "\xa0", "\x0b"]), st.integers(0, 10**17)))
def test_counts_round_trip(counts):
    assert read_counts(written(write_counts, names=encode_keys(counts, False), counts=counts.values())) == counts


@settings(seeded, max_examples=25)
@given(st.lists(words, min_size=2, max_size=5, unique=True), st.integers(1, 3), st.integers(0, 9), st.booleans())
def test_fasttexts_format_round_trips(keys, size, bucket, hs):
    objective = {"hs": 1, "negative": 0} if hs else {}
    model = FastText([keys] * 5, vector_size=size, bucket=bucket, workers=1, sample=0, **objective)
    loaded = load_facebook_model(written(lambda file: save_facebook_model(model, file)))
    assert_same(loaded.wv, model.wv)
    np.testing.assert_array_equal(loaded.wv.vectors_ngrams, model.wv.vectors_ngrams)


@seeded
@given(st.lists(st.dictionaries(st.integers(0, 999), numbers.filter(bool), max_size=4), max_size=5))
def test_a_matrix_round_trips(documents):
    corpus = [sorted(document.items()) for document in documents]
    assert list(MmCorpus(written(MmCorpus.serialize, corpus=corpus))) == corpus


@seeded
@given(st.lists(st.lists(words, max_size=4), max_size=4))
def test_a_dictionary_round_trips_as_text(documents):
    dictionary = Dictionary(documents)
    loaded = Dictionary.load_from_text(written(dictionary.save_as_text))
    assert (loaded.token2id, loaded.dfs, loaded.num_docs) == (dictionary.token2id, dictionary.dfs, len(documents))


@seeded
@given(st.text("aż😀 \r\n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(1, 9))
def test_text_reads_as_python_reads_it(text, encoding, block_size):
    assume(text)
    assert "".join(read_text(io.BytesIO(text.encode(encoding)), encoding, block_size)) == text
    expected = [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]
    assert list(read_lines(io.BytesIO(text.encode(encoding)), encoding)) == expected


MODEL = FastText([["ab", "cd", "ef"]] * 5, vector_size=2, bucket=3, workers=1, sample=0)
PARSERS = {
    "native": (MODEL.wv.save, KeyedVectors.load),
    "text": (MODEL.wv.save_word2vec_format, KeyedVectors.load_word2vec_format),
    "binary": (
        lambda file: MODEL.wv.save_word2vec_format(file, binary=True),
        lambda file: KeyedVectors.load_word2vec_format(file, binary=True),
    ),
    "fasttext": (lambda file: save_facebook_model(MODEL, file), load_facebook_model),
    "matrix": (lambda file: MmCorpus.serialize(file, [[(0, 1), (2, 0.5)], [(1, 2)]]), MmCorpus),
    "counts": (lambda file: write_counts(file, [b"a", b"b", b"c"], [3, 2, 1]), read_counts),
}
PLAIN_ERRORS = (ValueError, EOFError, NotImplementedError, pickle.UnpicklingError)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", PARSERS)
@seeded
@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 3), st.binary(max_size=3)), min_size=1, max_size=3))
def test_a_damaged_file_loads_or_raises_a_plain_error(kind, edits):
    write, load = PARSERS[kind]
    content = bytearray(written(write).getvalue())
    for place, length, replacement in edits:
        place %= len(content) + 1
        content[place : place + length] = replacement
    with suppress(*PLAIN_ERRORS):
        loaded = load(io.BytesIO(content))
        if kind == "native":
            assert_same(loaded, MODEL.wv)

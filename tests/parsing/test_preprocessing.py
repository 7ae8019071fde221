import gzip
import string
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_c.parsing import PorterStemmer, preprocess_documents, preprocess_string, preprocessing, read_files

PIECES = [*"<>_'.- \t\n\xa0\x1c09²éİß中", "the", "Were", "ponies", "ab", "<b>", "running", "\ud800"]
texts = st.lists(st.sampled_from(PIECES)).map("".join)
repeatable = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("strip_tags", "<a href='x'>one</a> <> two < three", "one <> two < three"),
        ("strip_punctuation", "one,two...three_four’s", "one two three four’s"),
        ("strip_numeric", "r2d2 in 1977", "rd in "),
        ("strip_non_alphanum", "é-b_c!?", "é b_c  "),
        ("strip_multiple_whitespaces", " a \r\n\tb", " a b"),
        ("strip_short", "a an ant ants", "ant ants"),
        ("split_alphanum", "r2d2 100m B52", "r 2 d 2 100 m B52"),
        ("remove_stopwords", "The end of the road", "The end road"),
        ("stem_text", "Ponies  AS caresses", "poni as caress"),
        ("lower_to_unicode", "ÉCOLE", "école"),
        ("split_on_space", " a  b\tc\n", ["a", "b\tc"]),
    ],
)
def test_each_filter_takes_text_and_bytes(name, text, expected):
    apply = getattr(preprocessing, name)
    assert apply(text) == apply(text.encode()) == expected


@repeatable
@given(texts)
def test_the_default_filters_equal_their_chain(text):
    assert preprocess_string(text) == preprocess_string(text, [*preprocessing.DEFAULT_FILTERS, str])


@repeatable
@given(texts)
def test_filters_equal_gensims(text):
    theirs = pytest.importorskip("gensim.parsing.preprocessing")
    for name in dir(theirs):
        if name.startswith(("strip_", "split_", "preprocess_string")):
            assert getattr(preprocessing, name)(text) == getattr(theirs, name)(text), name


def test_stems_follow_porters_later_rules():
    stems = {
        "generalizations": "gener",
        "oscillators": "oscil",
        "possibly": "possibl",
        "incredibly": "incred",
        "technologies": "technolog",
        "nobly": "nobli",
        "geology": "geologi",
        "is": "is",
    }
    assert PorterStemmer().stem_documents(stems) == list(stems.values())


def test_stems_equal_gensims_for_every_ending_of_three_letters():
    theirs = pytest.importorskip("gensim.parsing").PorterStemmer()
    words = [f"rational{''.join(end)}" for end in product(string.ascii_lowercase, repeat=3)] + ["navigator"]
    assert PorterStemmer().stem_documents(words) == theirs.stem_documents(words)


@pytest.mark.parametrize("kind", [set, frozenset])
def test_edits_to_the_stop_words_and_the_filters_take_effect(kind, monkeypatch):
    assert preprocess_string("the ponies running") == ["poni", "run"]
    monkeypatch.setattr(preprocessing, "STOPWORDS", kind(["ponies"]))
    assert preprocess_string("the ponies running") == ["the", "run"]
    assert preprocessing.remove_stopwords("the ponies", iter(["the"])) == "ponies"
    last = preprocessing.DEFAULT_FILTERS.pop()
    try:
        assert preprocess_documents(["the ponies running"]) == [["the", "running"]]
    finally:
        preprocessing.DEFAULT_FILTERS.append(last)


def test_a_million_unclosed_tags_are_text():
    assert preprocess_string("<b>" + "<" * 1_000_000 + string.digits + "pony") == ["poni"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: preprocess_documents("one text"), "preprocess_string"),
        (lambda: preprocess_documents(["text", float("nan")]), r"docs\[1\] must be a str or bytes, not nan"),
        (lambda: preprocess_string(["tokens"]), "must be a str"),
        (lambda: preprocessing.remove_stopword_tokens("a text"), "tokens"),
        (lambda: preprocessing.remove_stopwords("a text", "the"), "stopwords"),
    ],
)
def test_the_wrong_kind_of_input_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_an_arrow_column_is_read_as_texts():
    column = pytest.importorskip("pyarrow").array(["Ponies", "cats"])
    assert preprocess_documents(column) == [["poni"], ["cat"]]


def test_files_are_read_in_the_order_of_their_names(tmp_path):
    (tmp_path / "b.gz").write_bytes(gzip.compress(b"two"))
    (tmp_path / "a.txt").write_bytes(b"one")
    assert read_files(f"{tmp_path}/*") == [b"one", b"two"]

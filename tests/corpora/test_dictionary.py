import io
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_c.corpora import Dictionary
from w2v_c.models import TfidfModel

EXAMPLES = settings(max_examples=int(os.environ.get("W2V_EXAMPLES", 100)), derandomize=True, deadline=None)
TOKENS = st.text(st.characters(codec="utf-8", exclude_characters="\t\r\n\0"), max_size=4) | st.sampled_from("ab1 ")
TEXTS = [["a", "b", "b"], ["a", "c"], ["a", "c", "d"], ["a", "e"]]


def through_text(dictionary, edit=bytes):
    dictionary.save_as_text(file := io.BytesIO())
    return Dictionary.load_from_text(io.BytesIO(edit(file.getvalue())))


def test_a_word_in_exactly_the_share_no_above_is_kept():
    for documents in range(1, 100):
        dictionary = Dictionary(["at"] * (n < documents) + ["above"] * (n <= documents) for n in range(100))
        dictionary.filter_extremes(no_below=1, no_above=documents / 100)
        assert list(dictionary.token2id) == ["at"]


@pytest.mark.parametrize(
    ("keep_tokens", "kept"), [(["e"], "ae"), (["d", "e"], "de"), (np.array(["b", "d", "e", "unknown"]), "bde")]
)
def test_keep_tokens_outrank_keep_n(keep_tokens, kept):
    dictionary = Dictionary(TEXTS)
    dictionary.filter_extremes(no_below=1, no_above=1, keep_n=2, keep_tokens=keep_tokens)
    assert sorted(dictionary.token2id) == list(kept)
    with pytest.raises(TypeError, match="keep_tokens is a str"):
        dictionary.filter_extremes(keep_tokens="de")


@pytest.mark.parametrize("no_below", [1, 2])
def test_pivoted_weights_are_the_same_after_a_text_file_and_from_the_bags(no_below):
    dictionary = Dictionary(TEXTS)
    dictionary.filter_extremes(no_below, no_above=1)
    bags = list(dictionary.docs2bows(TEXTS))
    expected = list(TfidfModel(bags, smartirs="nfu")[bags])
    for each in (dictionary, through_text(dictionary)):
        assert list(TfidfModel(dictionary=each, smartirs="nfu")[bags]) == expected


def test_counts_that_a_text_file_lacks_are_not_taken_for_zero():
    loaded = through_text(Dictionary(TEXTS), lambda text: text.partition(b"\n")[2])
    with pytest.raises(ValueError, match="set num_docs"):
        loaded.filter_extremes()
    loaded.num_docs = 4
    for call in (loaded.most_common, lambda: TfidfModel(dictionary=loaded, smartirs="nfb")):
        with pytest.raises(ValueError, match="save_as_text does not keep"):
            call()


def test_an_empty_file_is_no_dictionary():
    with pytest.raises(ValueError, match="is empty"):
        Dictionary.load_from_text(io.BytesIO(b"\n"))


def test_a_new_token_never_takes_a_special_tokens_id():
    dictionary = Dictionary(TEXTS)
    dictionary.patch_with_special_tokens({"<pad>": 7})
    dictionary.add_documents([["f", "g", "h"]])
    assert len(set(dictionary.token2id.values())) == len(dictionary) == 9 and dictionary[7] == "<pad>"


@EXAMPLES
@given(st.lists(st.lists(TOKENS)), st.sampled_from([b"\n", b"\r\n", b"\r", b" \n\n", b"\t\n"]), st.booleans())
def test_any_dictionary_comes_back_from_text_however_its_lines_end(documents, end, has_mark):
    saved = Dictionary(documents)
    loaded = through_text(saved, lambda text: b"\xef\xbb\xbf" * has_mark + text.replace(b"\n", end))
    for name in ("token2id", "dfs", "num_docs", "num_nnz"):
        assert getattr(loaded, name) == getattr(saved, name)


@EXAMPLES
@given(st.lists(st.lists(st.sampled_from(["0", "1", "a", " ", "", "-1", "²", "1.5", "9" * 5000]), max_size=4)))
def test_each_line_of_any_text_is_read_or_named(rows):
    lines = ["\t".join(row) for row in rows] + ["7\tlast\t1"]
    try:
        loaded = Dictionary.load_from_text(io.StringIO("\n".join(lines)))
    except (ValueError, KeyError) as error:
        assert "<stream>, line " in str(error.__cause__ or error)  # it may look like another format
    else:
        filled = [line.strip() for line in lines if line.strip()]
        assert len(loaded) == len(filled) - (bool(filled) and filled[0].isdecimal())

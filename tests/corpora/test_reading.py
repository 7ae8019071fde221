import bz2
import errno
import gzip
import io
import lzma
import os
import re
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write_lines

from w2v_c import Word2Vec
from w2v_c._kernels.tokens import is_clean_utf8
from w2v_c.corpora import LineSentence, PathLineSentences, Text8Corpus, _ranges, encoded, rawtext
from w2v_c.corpora.encoded import EncodedCorpus, Reading
from w2v_c.corpora.sources import ListSource, TextSource, source_of

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
LETTERS = ["a", "b", "cdefgh", "\x01", "!", "é", "\xa1", "\u1681", "\u200b", "\u2030", "\u3001", "中", "😀"]


def decoded(corpus):
    """The counts, and the sentences as a kernel will see them."""
    counts = corpus.counts().as_dict()
    keys, sentences = list(counts), [[]]
    for ids, start, stop, _ in corpus.index_by(keys).stretches(50):
        for word in ids[start:stop]:
            sentences.append([]) if word == -1 else sentences[-1].append(keys[word])
    assert sentences.pop() == []
    return counts, sentences


EXAMPLES = settings(max_examples=int(os.environ.get("W2V_EXAMPLES", 100)), derandomize=True, deadline=None)
TEXTS = st.lists(
    st.sampled_from([*SPACES, *LETTERS * 3, *[" ", "\n"] * 9, "\n\ufeff", "\ufeff"])
    | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=20),
    max_size=150,
).map("".join)
EDGE_BYTES = b"\0\x7f\x80\x8f\x90\x9f\xa0\xbb\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff"


@EXAMPLES
@given(TEXTS, st.sampled_from([1, 2, 7, 10_000]), st.sampled_from([1, 2, 3, 17, 4096]), st.sampled_from([1, 3]))
def test_the_tokeniser_is_str_split_at_any_chunking(tmp_path_factory, text, limit, block_size, workers):
    path = tmp_path_factory.getbasetemp() / "text"
    path.write_bytes(text.encode())
    text = ("\n" + text).replace("\n\ufeff", "\n")
    lines = [line.split() for line in re.split("[\r\n]", text)]
    expected = [line[start : start + limit] for line in lines for start in range(0, len(line), limit)]
    for file in (lambda: path, lambda: io.BytesIO(path.read_bytes())):
        source, again = (TextSource([file()], max_sentence_length=limit, block_size=block_size) for _ in range(2))
        counts, sentences = decoded(EncodedCorpus(source, Reading(workers), keep=True))
        assert sentences == expected == list(again.sentences())
        assert list(counts.items()) == list(Counter(text.split()).items())
    assert decoded(EncodedCorpus(ListSource(expected), Reading(), keep=True)) == (counts, sentences)


@EXAMPLES
@given(st.text(max_size=12), st.lists(st.sampled_from(EDGE_BYTES), max_size=4).map(bytes), st.text("aé", max_size=12))
def test_utf8_is_checked_as_python_decodes_it(before, middle, after):
    data = before.encode() + middle + after.encode()
    text = data.decode(errors="surrogateescape")
    assert is_clean_utf8(data) == (re.search("[\0\ufeff\udc80-\udcff]", text) is None)


def test_a_file_is_cut_at_every_kind_of_space_and_nowhere_else():
    characters = map(chr, range(0xD800))
    assert [each for each in characters if _ranges._SPACE.search(each.encode())] == SPACES


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize(
    ("fault", "message"),
    [(b"caf\xe9", "text, line 701: invalid"), (b"\0", "text, line 701: a NUL"), (b"x" * (2 << 20), "text: the token")],
    ids=["byte", "NUL", "long"],
)
def test_threads_name_the_first_fault_of_a_file(fault, message, workers, tmp_path):
    lines = b"one two\n" * 700
    (tmp_path / "text").write_bytes(lines + fault + b"\n" + lines + b"\xff two\n" * 700)
    with pytest.raises(ValueError, match=message):
        EncodedCorpus(TextSource([tmp_path / "text"], block_size=1 << 12), Reading(workers), keep=True)


def test_bad_bytes_can_be_skipped(tmp_path):
    (tmp_path / "text").write_bytes(b"caf\xe9 au lait\n\xff\nth\xc3\xa9\xc3")
    source = TextSource([tmp_path / "text"], errors="ignore")
    expected = [["caf", "au", "lait"], ["thé"]]
    assert list(source.sentences()) == decoded(EncodedCorpus(source, Reading(), True))[1] == expected


def test_the_home_folder_and_subfolders_are_found(sentences, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "texts" / "b").mkdir(parents=True)
    write_lines(tmp_path / "texts" / "a.txt", sentences[:900])
    write_lines(tmp_path / "texts" / "b" / "c.txt", sentences[900:])
    assert vectors_from(PathLineSentences("~/texts"), memory_budget=0, temp_dir="~") == vectors_from(sentences)


def test_any_hashable_token_keeps_its_identity():
    tokens = ["1", 1, -1, 2**62, 2**70, (1, 2), b"1", 1.5, "", "\ud800", "a b", "a\0"]
    counts, sentences = decoded(EncodedCorpus(ListSource([tokens, [np.int8(1), 1.0, np.str_("1")]]), Reading(), True))
    assert sentences == [tokens, [1, 1, "1"]] and counts[1] == 3 and len(counts) == len(tokens)


def vectors_from(*corpus, **options):
    model = Word2Vec(*corpus, vector_size=8, epochs=2, workers=1, **options)
    return model.wv.index_to_key, model.wv.vectors.tobytes()


SAVED_AS = {
    "bom_crlf.txt": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    "cr.txt": lambda text: text.replace(b"\n", b"\r"),
    "tabs_blank_lines.txt": lambda text: b"\n" + text.replace(b" ", b"\t").replace(b"\n", b" \n\n"),
    "nbsp.txt": lambda text: text.replace(b" ", "\xa0".encode()),
    "no_last_newline.txt": bytes.rstrip,
    "corpus.gz": gzip.compress,
    "corpus.BZ2": bz2.compress,
    "corpus.xz": lzma.compress,
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_however_saved_gives_the_same_model_as_lists(name, sentences, corpus_file, tmp_path):
    (tmp_path / name).write_bytes(SAVED_AS[name](corpus_file.read_bytes()))
    assert (
        vectors_from(corpus_file=tmp_path / name)
        == vectors_from(LineSentence(tmp_path / name))
        == vectors_from(sentences)
    )


class Rereadable:
    def __init__(self, sentences):
        self.sentences, self.reads = sentences, 0

    def __iter__(self):
        self.reads += 1
        return iter(self.sentences)


def reusing_one_list(sentences):
    shared = []
    for sentence in sentences:
        shared[:] = sentence
        yield shared


@pytest.mark.parametrize("wrap", [iter, tuple, Rereadable, reusing_one_list, np.array, lambda each: map(tuple, each)])
def test_any_iterable_gives_the_same_model_as_lists(wrap, sentences):
    assert vectors_from(wrap(sentences)) == vectors_from(sentences)


def test_a_pandas_series_gives_the_same_model_as_lists(sentences):
    assert vectors_from(pytest.importorskip("pandas").Series(sentences)) == vectors_from(sentences)


def test_several_files_give_the_same_model_as_one(sentences, tmp_path):
    files = [write_lines(tmp_path / f"{part}.txt", sentences[part * 1000 :][:1000]) for part in range(3)]
    (tmp_path / ".DS_Store").write_bytes(b"\0\xff")
    assert vectors_from(corpus_file=files) == vectors_from(PathLineSentences(tmp_path)) == vectors_from(sentences)


def test_an_iterable_that_may_change_is_read_each_epoch(sentences):
    corpus = Rereadable(sentences)
    vectors_from(corpus)
    assert corpus.reads == 3


def test_a_subclass_of_a_reader_is_read_through_its_own_iter(corpus_file):
    class Upper(LineSentence):
        def __iter__(self):
            return ([word.upper() for word in sentence] for sentence in super().__iter__())

    assert "T0W0" in vectors_from(Upper(corpus_file))[0]


def test_a_generator_given_to_build_vocab_still_trains(sentences):
    model, generator = Word2Vec(vector_size=8, epochs=2, workers=1), iter(sentences)
    model.build_vocab(generator)
    model.train(generator)
    assert model.wv.vectors.tobytes() == vectors_from(sentences)[1]


def test_an_integer_array_has_its_integers_as_keys():
    walks = np.random.default_rng(0).integers(1, 9, (200, 10)) * 10
    assert vectors_from(walks) == vectors_from(walks.tolist())
    assert sorted(vectors_from(walks)[0]) == list(range(10, 90, 10))


def test_readers_split_and_limit_as_documented(tmp_path):
    path = write_lines(tmp_path / "text", ["abcde", "", "fg"])
    for corpus, expected in [
        (LineSentence(path, 3), ["abc", "de", "fg"]),
        (LineSentence(path, limit=2), ["abcde"]),
        (LineSentence(io.StringIO("a b\nc")), ["ab", "c"]),
        (Text8Corpus(path, 3), ["abc", "def", "g"]),
    ]:
        assert (
            list(corpus) == list(map(list, expected)) == decoded(EncodedCorpus(source_of(corpus), Reading(), True))[1]
        )


def test_ids_past_the_memory_budget_go_to_a_file_that_leaves_no_trace(sentences, tmp_path):
    assert vectors_from(iter(sentences), memory_budget=1000, temp_dir=tmp_path) == vectors_from(sentences)
    assert not list(tmp_path.iterdir())


def test_without_room_on_disk_the_text_is_read_again(tmp_path, sentences, monkeypatch):
    def full(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write_lines(tmp_path / "one line", [sum(sentences[:1000], []) * 12])
    expected = vectors_from(corpus_file=path)
    monkeypatch.setattr(encoded.tempfile, "TemporaryFile", full)
    assert vectors_from(corpus_file=path, memory_budget=0) == expected
    with pytest.raises(OSError, match="temp_dir"):
        vectors_from(iter(sentences), memory_budget=0)


def test_a_wrong_encoding_names_the_file_the_line_and_the_argument(tmp_path):
    path = tmp_path / "latin.txt"
    path.write_bytes(b"one two\n" * 200_000 + "café two\n".encode("latin-1") * 5)
    with pytest.raises(UnicodeDecodeError, match=r"latin.txt, line 200001.*encoding="):
        Word2Vec(corpus_file=path)
    assert "café" in vectors_from(corpus_file=path, encoding="latin-1")[0]


@pytest.mark.parametrize(
    ("name", "content", "error", "message"),
    [
        ("cut.gz", gzip.compress(b"a b c\n" * 999)[:-12], EOFError, "cut.gz is damaged"),
        ("plain.xz", b"a b c", OSError, "plain.xz is damaged"),
        ("wide.txt", "a b".encode("utf-16-le"), ValueError, "wide.txt, line 1.*utf-16"),
        ("token.txt", b"x" * (5 << 20), ValueError, "longer than the limit"),
        ("empty.txt", b" \n", RuntimeError, "corpus is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_fault(name, content, error, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(error, match=message):
        Word2Vec(corpus_file=tmp_path / name)


@pytest.mark.parametrize(
    ("corpus", "error", "message"),
    [
        ({"sentences": "corpus.txt"}, TypeError, "corpus_file="),
        ({"sentences": ["one two", "three"]}, TypeError, r"sentences\[0\] is a str.*split"),
        ({"sentences": [["a"], float("nan")]}, TypeError, r"sentences\[1\] is nan"),
        ({"sentences": [["a", None]]}, ValueError, "missing value"),
        ({"corpus_file": "no such file"}, FileNotFoundError, "no such file"),
        ({"corpus_file": "."}, TypeError, "PathLineSentences"),
        ({"sentences": [["a"]], "corpus_file": "x"}, TypeError, "not both"),
        ({"sentences": [["a", "a", "b"]]}, RuntimeError, "min_count=5: the highest count is 2"),
    ],
)
def test_a_bad_corpus_shows_the_fix(corpus, error, message):
    with pytest.raises(error, match=message):
        Word2Vec(**corpus)


def test_raw_text_loses_its_punctuation_and_keeps_its_marks():
    text = "Don’t—STOP, naïve_1 «हिन्दी»!\r\nÉ.".encode()
    assert rawtext.without_punctuation(rawtext.lower(text)).decode().split() == [
        "don",
        "t",
        "stop",
        "naïve_1",
        "हिन्दी",
        "é",
    ]

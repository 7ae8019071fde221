import contextlib
import random
import struct

import numpy as np
import pytest

from w2v_c import KeyedVectors

CLEAN = b"3 3\na 1 2 3\nb 4 5 6.5\nc -7 8e-1 9\n"
BINARY = b"2 3\na " + struct.pack("<3f", 1, 2, 3) + b"\nb " + struct.pack("<3f", 0.1, 0.2, 0.3) + b"\n"


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        (tmp_path / "vectors.txt").write_bytes(content)
        return KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt", **options)

    return load


def vectors_of(keys, rows, dtype=np.float32):
    wv = KeyedVectors(np.shape(rows)[1], dtype=dtype)
    wv.add_vectors(keys, rows)
    return wv


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN[4:],
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b" \r\n"),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b" ", b"\t"),
        b"\n" + CLEAN.replace(b"\n", b"\n \n").replace(b" ", b"  "),
        b"My vectors, 2024\n\n" + CLEAN,
        CLEAN.replace(b" 4", b" +4.").replace(b"8e-1", b".8000000000000000000000000E+000"),
    ],
)
def test_a_file_however_saved_loads_alike(load, content):
    wv = load(content)
    assert wv.index_to_key == ["a", "b", "c"]
    np.testing.assert_array_equal(wv.vectors, np.array([[1, 2, 3], [4, 5, 6.5], [-7, 0.8, 9]], np.float32))


@pytest.mark.parametrize(
    ("content", "options", "error", "message"),
    [
        (CLEAN.replace(b"b 4 5 6.5", b"b 7"), {}, ValueError, "line 3: expected 3 numbers after 'b', found 1"),
        (CLEAN.replace(b"6.5", b"6.5 7"), {}, ValueError, "line 3: expected 3 numbers after 'b', found 4"),
        (CLEAN.replace(b"6.5", b"6,5"), {}, ValueError, "line 3.*6,5"),
        (CLEAN.replace(b"6.5", b"nan"), {}, ValueError, "line 3.*NaN"),
        (CLEAN.replace(b"6.5", b"1e39"), {}, ValueError, "line 3.*too large"),
        (CLEAN.replace(b"6.5", b"1e6"), {"datatype": np.float16}, ValueError, "line 3.*float16"),
        (b"2" + CLEAN[1:], {}, ValueError, "says 2 rows, but the file has more"),
        (b"5" + CLEAN[1:], {}, EOFError, "says 5 rows, but the file ends after 3"),
        (b"1000000000000 3\na 1 2 3\n", {}, EOFError, "1000000000000 rows"),
        (b"1000000000000 3\n" + BINARY[4:], {"binary": True}, EOFError, "1000000000000 rows"),
        (b"1 1000000000000\na 1\n", {}, ValueError, "line 1: a vector size"),
        (CLEAN.replace(b"b ", b"b\xc3 "), {}, UnicodeDecodeError, "line 3.*unicode_errors"),
        (CLEAN, {"binary": True}, ValueError, "binary=False"),
        (BINARY, {}, ValueError, "binary=True"),
        (BINARY[:-3], {"binary": True}, EOFError, "ends after 1"),
        (b"1" + BINARY[1:], {"binary": True}, ValueError, "has more"),
        (BINARY.replace(struct.pack("<f", 0.2), struct.pack("<f", np.inf)), {"binary": True}, ValueError, "row 2"),
        (CLEAN.decode().encode("utf-16"), {}, ValueError, "utf-16"),
        (b"", {}, EOFError, "empty"),
    ],
)
def test_a_malformed_file_names_its_fault(load, content, options, error, message):
    with pytest.raises(error, match=f"vectors.txt.*{message}"):
        load(content, **options)


def test_options_for_awkward_files(load):
    assert load(b"2" + CLEAN[1:], limit=2).index_to_key == ["a", "b"]
    assert load(CLEAN.replace(b"b ", b"b\xc3 "), unicode_errors="replace").index_to_key[1] == "b\ufffd"
    assert load(CLEAN.decode().encode("utf-16"), encoding="utf-16").index_to_key == ["a", "b", "c"]
    assert load(b"3 3\n4 5\n", no_header=True).index_to_key == ["3", "4"]
    assert load("2 1\nnew york 1\nno\xa0break 2\n".encode()).index_to_key == ["new york", "no\xa0break"]


def test_of_repeated_keys_the_first_wins(load):
    with pytest.warns(UserWarning, match="'a'"):
        wv = load(CLEAN.replace(b"b ", b"a "))
    assert wv.index_to_key == ["a", "c"] and wv[["a", "c"]][:, 0].tolist() == [1, -7]


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_any_finite_float_and_key_round_trips_exactly(tmp_path, name, binary):
    rows = np.random.default_rng(0).integers(0, 2**32, (9000, 37), np.uint32).view(np.float32)
    rows[~np.isfinite(rows)] = 0
    rows[0, :8] = [0, -0.0, 1e-45, 3.4028235e38, 1e8, 99999992, 1e-4, 0.1]
    chance = random.Random(0)
    keys = [
        f"{number}{''.join(chance.choices('aé中😀-.e1' + chr(0x2028), k=number % 9))}" + "x" for number in range(9000)
    ]
    vectors_of(keys, rows).save_word2vec_format(tmp_path / name, binary=binary)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=binary)
    assert loaded.index_to_key == keys and loaded.vectors.tobytes() == rows.tobytes()


def test_float64_round_trips_as_text(tmp_path):
    rows = np.random.default_rng(0).normal(size=(50, 5))
    vectors_of(list(map(str, range(50))), rows, np.float64).save_word2vec_format(tmp_path / "vectors")
    np.testing.assert_array_equal(
        KeyedVectors.load_word2vec_format(tmp_path / "vectors", datatype=np.float64).vectors, rows
    )


@pytest.mark.parametrize("binary", [False, True])
def test_files_go_both_ways_with_gensim(model, tmp_path, binary):
    files = str(tmp_path / "vectors"), str(tmp_path / "counts"), binary
    model.wv.save_word2vec_format(*files)
    pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(*files).save_word2vec_format(*files)
    back = KeyedVectors.load_word2vec_format(*files)
    assert back.index_to_key == model.wv.index_to_key and back.vectors.tobytes() == model.wv.vectors.tobytes()
    np.testing.assert_array_equal(back.expandos["count"], model.wv.expandos["count"])


@pytest.mark.parametrize(
    ("key", "value", "binary"),
    [
        ("a b", 1, True),
        ("a\nb", 1, True),
        ("a\nb", 1, False),
        ("a 7", 1, False),
        (1, 1, False),
        ("b", np.nan, True),
    ],
)
def test_what_would_not_read_back_is_refused_and_the_old_file_kept(tmp_path, key, value, binary):
    (tmp_path / "vectors").write_text("old")
    with pytest.raises(ValueError, match="cannot be written|NaN|written alike"):
        vectors_of(["1", key], [[1], [value]]).save_word2vec_format(tmp_path / "vectors", binary=binary)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.filterwarnings("ignore:.*repeat a key")
@pytest.mark.parametrize("binary", [False, True])
def test_a_mangled_file_loads_finite_rows_or_raises_a_plain_error(load, binary):
    chance = random.Random(0)
    for _ in range(1500):
        content = bytearray(BINARY if binary else CLEAN)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.randint(0, 3)] = bytes(
                chance.choices(b"09-+.eE \t\r\n\0\xffa", k=chance.randint(0, 4))
            )
        with contextlib.suppress(ValueError, EOFError):
            wv = load(bytes(content), binary=binary)
            assert np.isfinite(wv.vectors).all() and len(wv.vectors) == len(wv.key_to_index)


def test_the_row_that_glove_leaves_out_of_its_count_loads(load):
    content = CLEAN + b"<unk> 0 0 1\n"
    assert load(content).index_to_key == load(content, limit=9).index_to_key == ["a", "b", "c", "<unk>"]
    assert len(load(content, limit=3)) == 3
    with pytest.raises(ValueError, match="has more"):
        load(content + b"d 1 1 1\n")


@pytest.mark.parametrize("keys", [["", "a"], ["a", ""], [""]])
@pytest.mark.parametrize("binary", [False, True])
def test_an_empty_key_round_trips(tmp_path, keys, binary):
    wv, files = vectors_of(keys, np.ones((len(keys), 2))), (tmp_path / "vectors", tmp_path / "counts", binary)
    wv.set_vecattr(keys[0], "count", 7)
    wv.save_word2vec_format(*files)
    loaded = KeyedVectors.load_word2vec_format(*files)
    assert loaded.index_to_key == keys and loaded.get_vecattr(keys[0], "count") == 7

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from support import purity, run_python

from w2v_c import KeyedVectors, supported_kernels
from w2v_c._formats.saveload import SaveLoad
from w2v_c.cli import COMMANDS


def test_the_c_tools_flags_and_files(w2v):
    flags = (
        "-size 16 -window 4 -sample 0 -hs 0 -negative 5 -threads 1 -iter 2 -min-count 5 -alpha 0.03 -cbow 0 -debug 0"
    )
    assert w2v(f"train -train corpus.txt -output a.bin -binary 1 -save-vocab vocab {flags}") == ""
    w2v(f"train corpus.txt --output b.txt --read-vocab vocab {(' ' + flags).replace(' -', ' --')}")
    binary, text = KeyedVectors.load_word2vec_format("a.bin", binary=True), KeyedVectors.load_word2vec_format("b.txt")
    assert binary.index_to_key[0] == text.index_to_key[0] == "</s>" and min(purity(binary), purity(text)) > 0.95
    assert Path("vocab").read_text().startswith("</s> 3000\n")
    w2v(f"train corpus.txt -output classes -classes 9 {flags}")
    classes = dict(map(str.split, Path("classes").read_text().splitlines()))
    assert len(classes) == 201 and classes["t1w1"] == classes["t1w2"] != classes["t2w1"]


def test_raw_text_from_a_folder_or_stdin_equals_clean_text(w2v):
    raw = Path("corpus.txt").read_bytes().upper().replace(b" ", ", “".encode())
    Path("texts/more").mkdir(parents=True)
    cut = raw.index(b"\n", 9999) + 1
    Path("texts/a.txt").write_bytes(raw[:cut])
    Path("texts/more/b.gz").write_bytes(gzip.compress(raw[cut:]))
    for number, source in enumerate(["corpus.txt", "texts --lower --tokenize", "- --lower --tokenize"]):
        w2v(f"train {source} -size 8 -threads 1 -iter 2 -output {number}", stdin=raw)
    assert Path("0").read_bytes() == Path("1").read_bytes() == Path("2").read_bytes()


@pytest.mark.parametrize("model_flags", ["fasttext --bucket 5000 -cbow 0", "glove", "svd"])
def test_each_model_trains(w2v, model_flags):
    w2v(f"train corpus.txt -size 16 --save-model saved --model {model_flags}")
    assert type(SaveLoad.load("saved")).__name__.lower().endswith(model_flags.split()[0])
    assert len(w2v("similar saved t3w3 -n 4").splitlines()) == 4


def test_phrases(w2v):
    text = b"".join(b"x%d new york city y%d\n" % (n, n) for n in range(50))
    assert w2v("phrases - -threshold 2 --passes 2", stdin=text).splitlines()[3] == "x3 new_york_city y3"


def test_similar_and_analogy(w2v, model):
    def words(line, **options):
        return [record["word"] for record in json.loads(w2v(f"{line} --json", **options))]

    assert words("similar model.w2v t0w0 -n 3") == [word for word, _ in model.wv.most_similar("t0w0", topn=3)]
    assert words("similar model.w2v --space in-out", stdin=b"t0w0\n") == [
        word for word, _ in model.neighbours("t0w0", space="in-out")
    ]
    expected = [word for word, _ in model.wv.most_similar(["t1w1", "t2w2"], ["t1w2"])]
    assert words("analogy model.w2v t1w2 t1w1 t2w2") == words("analogy model.w2v t1w1 - t1w2 + t2w2") == expected
    model.wv["new_york"] = model.wv["t4w4"]
    model.save("model.w2v")
    assert words("analogy model.w2v 'new york + t4w1'")[0][:2] == "t4"


@pytest.mark.parametrize("target", ["v.txt", "v.bin", "v.bin.gz", "v.bin.txt", "v.w2v", "v --to glove"])
def test_every_format_is_written_and_recognised(w2v, model, target):
    w2v(f"convert model.w2v {target}")
    w2v(f"convert {target.split()[0]} back.w2v")
    back = KeyedVectors.load("back.w2v") if "w2v" not in target else type(model).load("back.w2v").wv
    np.testing.assert_array_equal(back.vectors, model.wv.vectors)


def test_evaluate_and_cluster(w2v):
    Path("pairs").write_text("".join(f"t0w1\tt{n % 2}w{n + 2}\t{1 - n % 2}\n" for n in range(20)))
    assert json.loads(w2v("evaluate model.w2v --pairs pairs --json"))[0]["score"] > 0.9
    clusters = dict(map(str.split, w2v("cluster model.w2v t0w1 t1w1 t0w2 -k 2").splitlines()))
    assert clusters["t0w1"] == clusters["t0w2"] != clusters["t1w1"]


def test_index_and_search(w2v):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("Quantum \x1b[31mgravity,\n\tbriefly")
    w2v("index corpus.txt -o index --topics 8")
    Path("notes/b.png").write_bytes(b"\x89PNG\0\0")
    w2v("index notes -o index --add")
    w2v("index ./notes -o index --add")
    assert w2v("search index quantum").count("\n") == 1
    assert w2v("search index quantum").split("\t")[::2] == ["1", str(Path("notes/a.txt"))]
    assert "\x1b" not in w2v("search index quantum") and w2v("search index t6w1 -n 1").split("\t")[3].startswith("t6")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("similar model.w2v t0w00", "did you mean t0w0"),
        ("similar absent.bin x", "absent.bin: No such file"),
        ("similar corpus.txt x", "corpus.txt, line 1"),
        ("analogy model.w2v t0w0", "three words"),
        ("train absent.txt -output no/folder/v", "no folder"),
        ("train corpus.txt -output corpus.txt", "also an input"),
        ("train corpus.txt -output v -size 0", "--size must be at least 1"),
        ("train corpus.txt -output v -min-count 99999", "lower --min-count"),
        ("train corpus.txt -output v --model svd -negative 3", "--negative does not apply"),
        ("train corpus.txt -sise 3", "unrecognized"),
        ("train corpus.txt", "--output"),
        ("train . -output v", "in an input folder"),
        ("train corpus.txt -read-vocab v -output v", "also an input"),
        ("search model.w2v x", "not an index"),
        ("plot model.w2v -o x.jpg", ".png or .svg"),
    ],
)
def test_a_mistake_gives_one_line(w2v, line, message):
    error = w2v(line, status=2 if message == "unrecognized" else 1)
    assert message in error and error.count("\n") == 1


def test_help_has_examples_and_loads_no_numpy(w2v):
    assert all(f"w2v {name}" in w2v(f"{name} --help").split("examples:")[1] for name in COMMANDS)
    assert run_python("import sys, w2v_c.cli; w2v_c.cli._parsers(); print('numpy' in sys.modules)").stdout == "False\n"
    assert supported_kernels()[0] in w2v("--version")

import json
from pathlib import Path

import pytest

from w2v_c import KeyedVectors

pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")

TRAIN = "--size 8 --iter 1 --threads 1 --debug 0 -o out.txt"
FORMATS = ["csv", "tsv", "jsonl", "parquet", "csv.gz"]


def write_table(name, sentences):
    texts = [" ".join(sentence).replace(" ", "\n", 1) for sentence in sentences]
    table = pd.DataFrame({"id": range(len(texts) + 1), "Text": [None, *texts], "tokens": [None, *sentences]})
    if name.endswith("parquet"):
        table.to_parquet(name)
    elif name.endswith("jsonl"):
        table.to_json(name, orient="records", lines=True)
    else:
        table[["id", "Text"]].to_csv(name, sep="\t" if name.endswith("tsv") else ",", index=False)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_column_trains_as_its_text_does(w2v, sentences, suffix):
    w2v(f"train corpus.txt {TRAIN}")
    expected = Path("out.txt").read_bytes()
    write_table(name := f"t.{suffix}", sentences)
    w2v(f"train {name} --column text {TRAIN}")
    assert Path("out.txt").read_bytes() == expected
    if suffix in ("jsonl", "parquet"):
        w2v(f"train - --column tokens {TRAIN}", stdin=Path(name).read_bytes())
        assert Path("out.txt").read_bytes() == expected


@pytest.mark.parametrize("command", [f"train {TRAIN}", "phrases", "index -o out.idx"])
@pytest.mark.parametrize("suffix", FORMATS[:4])
def test_a_table_is_never_taken_for_text(w2v, sentences, command, suffix):
    write_table(name := f"t.{suffix}", sentences[:50])
    for error in (w2v(f"{command} {name}", status=1), w2v(f"{command} -", Path(name).read_bytes(), status=1)):
        assert "'id', 'Text'" in error and "--column" in error
    assert "no column 'body'; its columns are: 'id', 'Text'" in w2v(f"{command} {name} --column body", status=1)


@pytest.mark.parametrize("text", ["well, yes\nno, never\noh, dear\n", "a\tb\nc\td\ne\tf\n", "{a} b\n", "x,y\nz\nw\n"])
def test_text_is_not_taken_for_a_table(w2v, text):
    assert w2v("phrases -", text.encode()).split() == text.split()


def test_columns_are_joined_prepared_and_chosen_by_number(w2v):
    Path("t.tsv").write_text('Title\t7\t"Body," he said\n')
    assert w2v("phrases t.tsv --column 3 --column 1 --lower --tokenize") == "body he said title\n"
    assert w2v("phrases t.tsv --format text") == 'Title 7 "Body," he said\n'
    assert "line 1: column 'n' holds int64" in w2v("phrases - --column n", b'{"n": 1}\n', status=1)


def test_a_table_with_no_header_loses_no_row(w2v):
    assert w2v("phrases - --column 2", b",first\n1,second\n") == "first\nsecond\n"


def test_half_a_character_in_json_is_named_or_skipped(w2v):
    lines = b'{"text": "a"}\n{"text": "b\\ud83d c"}\n'
    assert "line 2: column 'text' has half" in w2v("phrases - --column text", lines, status=1)
    assert w2v("phrases - --column text --unicode-errors ignore", lines) == "a\nb c\n"


def test_rows_are_indexed_under_their_numbers(w2v):
    Path("notes").mkdir()
    Path("notes/t.csv").write_text('id,text\n1,"wing\nflutter"\n2,\n3,heart attack\n4,jet engine\n')
    Path("notes/a.txt").write_text("plain words")
    w2v("index notes/t.csv --column text --method tfidf -o t.idx")
    assert json.loads(w2v("search t.idx heart --json"))[0]["id"] == str(Path("notes/t.csv:3"))
    w2v("index notes --method tfidf -o t.idx")
    w2v("search t.idx heart", status=1)


def test_sessions_train_from_a_log(w2v):
    rows = [f"{row % 50},item {row % 10}x,2026-01-01 00:{row // 50:02}\n" for row in range(3000)]
    Path("log.csv").write_text("user,product,time\n" + "".join(rows) + ",x,\n")
    line = f"train log.csv --by user --item product --order time --gap 5min {TRAIN}"
    assert "line 3002: column 'user' has a missing value; pass --missing skip" in w2v(line, status=1)
    assert "only --save-model" in w2v(f"{line} --missing skip --binary 1", status=1)
    w2v(f"{line} --missing skip --save-vocab counts.txt")
    assert sorted(Path("counts.txt").read_text().splitlines()) == [f"item {item}x 300" for item in range(10)]


def test_a_graph_trains_from_its_edges(w2v):
    Path("g.edges").write_text("".join(f"{a} {b}\n" for a in range(20) for b in range(a) if a % 2 == b % 2))
    w2v(f"train g.edges --graph --p 2 --q 0.5 --walk-length 40 --sample 0 --save-model g.w2v {TRAIN}")
    assert sorted(map(int, KeyedVectors.load_word2vec_format("out.txt").index_to_key)) == list(range(20))
    assert all(int(line.split()[0]) % 2 for line in w2v("similar g.w2v 3 --topn 5").splitlines())


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--q 2", "--q needs --graph"),
        ("--unweighted", "--unweighted needs --graph"),
        ("--by user", "both --by and --item"),
        ("--graph --by user", "--by is for sessions"),
        ("--graph --lower", "--lower is for text"),
        ("--column a --format text", "--column is for tables"),
        ("--column a --scheduler nowhere", "no --column"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(w2v, flags, message):
    assert message in w2v(f"train corpus.txt {flags} {TRAIN}", status=1)

import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from w2v_c.cli import main
from w2v_c.similarities import DocumentIndex


@pytest.fixture
def w2v(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder, and returns what it prints."""
    for name, text in {
        "home/notes/a.txt": "red fox",
        "home/notes/b.txt": "blue whale",
        "away/notes/a.txt": "owl",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def w2v(line, folder="home", status=0):
        monkeypatch.chdir(tmp_path / folder)
        found, printed = main(line.split()), capsys.readouterr()
        assert found == status, printed.err
        return printed.err if status else printed.out

    w2v("index notes -o idx")
    return w2v


def contents(path):
    index = DocumentIndex.load(path)
    texts = index._concordance.texts(list(range(len(index))))
    return {Path(name).as_posix(): text for name, text in zip(index.ids, texts, strict=True)}


@pytest.mark.parametrize("knows_its_folder", [True, False])
def test_add_replaces_a_file_from_any_folder(w2v, knows_its_folder):
    if not knows_its_folder:
        index = DocumentIndex.load("idx")
        del index.base_folders
        index.save("idx")
    Path("notes/a.txt").write_text("green frog")
    w2v("index . -o ../idx --add", "home/notes")
    w2v("index ../home/notes -o ../home/idx --add", "away")
    w2v("index notes -o ../home/idx --add", "away")
    expected = {"notes/a.txt": "green frog", "notes/b.txt": "blue whale", "../away/notes/a.txt": "owl"}
    assert contents("../home/idx") == expected


def test_add_knows_its_files_after_a_move(w2v, tmp_path):
    shutil.copy("idx", tmp_path / "alone")
    w2v("index ../home/notes -o ../alone --add", "away")
    shutil.copytree(tmp_path / "home", tmp_path / "copy")
    w2v("index copy/notes -o copy/idx --add", ".")
    assert contents("alone").keys() == contents("copy/idx").keys() == {"notes/a.txt", "notes/b.txt"}


def test_add_replaces_all_the_lines_of_a_file_but_never_standard_input(w2v, monkeypatch):
    Path("lines").write_bytes(b"\xef\xbb\xbfcat\r\n\r\ndog\r\neel")
    w2v("index lines -o lines.idx")
    assert contents("lines.idx") == {"lines:1": "cat", "lines:3": "dog", "lines:4": "eel"}
    Path("lines").write_text("yak")
    w2v("index ../lines -o ../lines.idx --add", "home/notes")
    for text in b"ant", b"bee":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
        w2v("index - -o ../lines.idx --add", "home/notes")
    assert contents("../lines.idx") == {"lines:1": "yak", "stdin-1:1": "ant", "stdin-2:1": "bee"}


def test_matching_words_are_marked(w2v, monkeypatch):
    assert w2v("search idx FOX").endswith("\tred fox\n")
    assert w2v("search idx FOX --mark stars").endswith("\tred **fox**\n")
    assert json.loads(w2v("search idx FOX --json"))[0]["matches"] == [[4, 7]]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert w2v("search idx FOX").endswith("\tred \x1b[1;31mfox\x1b[0m\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("index idx -o other", "holds no documents"),
        ("index vectors -o other", "word2vec"),
        ("index notes -o notes/idx", "input folder"),
        ("index notes/a.txt -o notes/../notes/a.txt", "also an input"),
        ("index notes -o vectors --add", "not an index"),
        ("index absent -o other", "No such file"),
    ],
)
def test_the_wrong_file_is_named(w2v, line, message):
    Path("vectors").write_text("2 2\na 0.1 0.2\nb 0.3 0.4\n")
    assert message in w2v(line, status=1)


def test_a_file_that_is_one_document_stays_one_when_it_is_added_alone(w2v):
    Path("notes/a.txt").write_text("green frog\nin a pond")
    w2v("index a.txt -o ../idx --add", "home/notes")
    assert contents("../idx") == {"notes/a.txt": "green frog\nin a pond", "notes/b.txt": "blue whale"}

import errno
import gzip
import io
import os
import stat
import tempfile
import zipfile

import numpy as np
import pytest

from w2v_c import FastText, KeyedVectors, utils
from w2v_c._support.files import check_outputs
from w2v_c.corpora import Dictionary, MmCorpus
from w2v_c.models.fasttext import save_facebook_model

SENTENCES = [["żółć", "b"]] * 5
MODEL = FastText(SENTENCES, vector_size=2, bucket=3, workers=1)
TEXT_WRITERS = {
    "text": MODEL.wv.save_word2vec_format,
    "dictionary": Dictionary(SENTENCES).save_as_text,
    "matrix": lambda target: MmCorpus.serialize(target, [[(0, 1)]]),
    "sentences": lambda target: utils.save_as_line_sentence(SENTENCES, target),
}
BINARY_WRITERS = {
    "native": MODEL.save,
    "binary": lambda target: MODEL.wv.save_word2vec_format(target, binary=True),
    "fasttext": lambda target: save_facebook_model(MODEL, target),
}


@pytest.fixture(params=[*TEXT_WRITERS, *BINARY_WRITERS])
def write(request):
    return (TEXT_WRITERS | BINARY_WRITERS)[request.param]


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can give a file away")
@pytest.mark.parametrize("name", ["file", "file.gz"])
def test_owner_group_and_mode_stay(write, tmp_path, name):
    (path := tmp_path / name).touch(0o640)
    os.chown(path, 1234, 5678)
    write(path)
    status = path.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o640) and status.st_size


@pytest.mark.parametrize(("call", "number"), [("chmod", errno.EPERM), ("chown", errno.EPERM), ("fsync", errno.EINVAL)])
def test_a_mount_that_lacks_a_call_is_written_to(write, tmp_path, monkeypatch, call, number):
    (tmp_path / "file").touch()
    monkeypatch.setattr(os, call, failing(number), raising=False)
    write(tmp_path / "file")
    assert os.listdir(tmp_path) == ["file"] and (tmp_path / "file").stat().st_size


def test_a_failed_sync_keeps_the_old_file(write, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(OSError, match="space"):
        write(tmp_path / "file")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_after_a_failed_rename_the_draft_stays_and_is_named(write, tmp_path, monkeypatch):
    write(path := tmp_path / "file")
    monkeypatch.setattr(os, "replace", failing(errno.EACCES))
    with pytest.raises(PermissionError) as caught:
        write(path)
    (draft,) = set(tmp_path.iterdir()) - {path}
    assert draft.name in str(caught.value) and draft.stat().st_size == path.stat().st_size


def test_an_archive_holds_the_real_name(write, tmp_path):
    write(tmp_path / "real.txt.gz")
    write(tmp_path / "real.txt.zip")
    content = (tmp_path / "real.txt.gz").read_bytes()
    assert content[10:].startswith(b"real.txt\0")
    with zipfile.ZipFile(tmp_path / "real.txt.zip") as archive:
        assert len(archive.read("real.txt")) == len(gzip.decompress(content))


@pytest.mark.parametrize("kind", TEXT_WRITERS)
def test_a_text_format_is_written_to_a_file_in_text_mode(kind):
    TEXT_WRITERS[kind](binary := io.BytesIO())
    with tempfile.NamedTemporaryFile("w+", encoding="utf-16") as wrapped:
        for file in (io.StringIO(), wrapped):
            TEXT_WRITERS[kind](file)
            file.seek(0)
            assert file.read() == binary.getvalue().decode()


@pytest.mark.parametrize("kind", BINARY_WRITERS)
def test_a_binary_format_is_refused_by_a_stringio(kind):
    with pytest.raises(TypeError, match="binary.*StringIO"):
        BINARY_WRITERS[kind](io.StringIO())


@pytest.mark.parametrize("name", ["v.gz", "v.bz2", "v.xz", "v.zst"])
def test_rows_are_appended_to_a_compressed_file(tmp_path, name):
    MODEL.wv.save_word2vec_format(tmp_path / name, total_vec=4)
    MODEL.wv.save_word2vec_format(tmp_path / name, write_header=False, prefix="x", append=True)
    np.testing.assert_array_equal(KeyedVectors.load_word2vec_format(tmp_path / name)["xb"], MODEL.wv["b"])


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_an_output_is_an_input_under_any_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (path := tmp_path / "c.zip").write_text("a")
    os.symlink(path, "soft")
    os.link(path, "hard")
    with open(path) as redirected:
        names = ["c.zip", "./c.zip", "~/c.zip", path, f"file://{path}", "soft", "hard", redirected]
        for output in names:
            for source in [*names, "c.zip/member"]:
                with pytest.raises(ValueError, match="also an input"):
                    check_outputs([output], [source])
    with pytest.raises(ValueError, match="another output"):
        check_outputs(["new", "~/new"], [])
    check_outputs(["new", os.devnull, os.devnull, None], [path, os.devnull, io.BytesIO(), None])


def test_no_stale_index_is_left_beside_a_matrix(tmp_path):
    theirs, path = pytest.importorskip("gensim.corpora").MmCorpus, str(tmp_path / "c.mm")
    theirs.serialize(path, [[(0, 1.0), (1, 2.0)], [(2, 3.0)]])
    assert len(os.listdir(tmp_path)) == 2
    MmCorpus.serialize(path, documents := [[(5, 1.0)], [(1, 7.0), (2, 1.0)], [(0, 2.0)]])
    assert os.listdir(tmp_path) == ["c.mm"] and list(theirs(path)) == documents


def test_a_file_that_only_has_an_indexs_name_stays(tmp_path):
    (tmp_path / "c.mm.index").write_text("my notes")
    MmCorpus.serialize(tmp_path / "c.mm", [[(0, 1)]])
    assert (tmp_path / "c.mm.index").read_text() == "my notes"

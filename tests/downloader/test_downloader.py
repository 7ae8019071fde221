"""Every address in these tests is a server on the loopback interface, which the test starts."""

import gzip
import hashlib
import io
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from w2v_c import KeyedVectors, Word2Vec, downloader
from w2v_c.downloader.__main__ import main

VECTORS = b"2 2\ncat 1 0\ndog 0.5 2\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (data := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: self.server.cuts.get(self.path)])

    def log_message(self, *arguments):
        pass


class Site(HTTPServer):
    """Lays files out as gensim-data's releases and its list.json do."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.cuts, self.asked, self.catalogue = {}, {}, [], {"corpora": {}, "models": {}}

    def publish(self, kind, name, content, parts=1, **more):
        data = gzip.compress(content)
        entry = self.catalogue[kind][name] = {"file_name": f"{name}.gz", "parts": parts, "file_size": len(data)}
        for number in range(parts):
            part = data[len(data) * number // parts : len(data) * (number + 1) // parts]
            suffix, key = (f"_0{number}", f"checksum-{number}") if parts > 1 else ("", "checksum")
            self.files[f"/{name}/{name}.gz{suffix}"], entry[key] = part, hashlib.md5(part).hexdigest()
        entry.update(more)
        self.files[f"/{name}/__init__.py"] = b"raise SystemExit('downloaded code ran')"
        self.files["/list.json"] = json.dumps(self.catalogue).encode()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def site(cache, monkeypatch):
    with Site() as site:
        address = f"http://127.0.0.1:{site.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloader, "BASE_DIR", str(cache))
        monkeypatch.setattr(downloader, "DATA_LIST_URL", f"{address}/list.json")
        monkeypatch.setattr(downloader, "DOWNLOAD_BASE_URL", address)
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        site.publish("models", "glove-tiny", VECTORS)
        yield site
        site.shutdown()


@pytest.mark.parametrize("parts", [1, 3])
@pytest.mark.parametrize("form", ["text", "binary", "saved"])
def test_vectors_load_in_each_format(form, parts, site, model):
    file = io.BytesIO()
    model.wv.save(file) if form == "saved" else model.wv.save_word2vec_format(file, binary=form == "binary")
    site.publish("models", "mine", file.getvalue(), parts)
    wv = downloader.load("mine")
    assert wv.index_to_key == model.wv.index_to_key
    np.testing.assert_array_equal(wv.vectors, model.wv.vectors)


def test_a_download_is_kept_where_gensim_keeps_it_and_needs_no_network_again(site, cache):
    assert downloader.load("glove-tiny", return_path=True) == str(cache / "glove-tiny" / "glove-tiny.gz")
    assert sorted(os.listdir(cache)) == ["glove-tiny", "information.json"]
    assert sorted(os.listdir(cache / "glove-tiny")) == ["__init__.py", "glove-tiny.gz"]
    site.asked.clear()
    assert downloader.load("glove-tiny")["dog"].tolist() == [0.5, 2]
    assert not site.asked and "glove-tiny" not in sys.modules


def test_a_deleted_file_and_a_new_name_are_fetched(site):
    os.remove(downloader.load("glove-tiny", return_path=True))
    site.publish("models", "newer", VECTORS)
    assert len(downloader.load("newer")) == len(downloader.load("glove-tiny")) == 2


@pytest.mark.parametrize(("fault", "message"), [("changed", "checksum"), ("cut", "checksum"), ("missing", "404")])
def test_a_failed_download_leaves_nothing_and_can_be_repeated(fault, message, site, cache):
    site.publish("models", "big", VECTORS, parts=2)
    if fault == "cut":
        site.cuts["/big/big.gz_01"] = 5
    else:
        site.files["/big/big.gz_01"] = b"other bytes" if fault == "changed" else None
    with pytest.raises(OSError, match=f"big.gz_01.*{message}"):
        downloader.load("big")
    assert os.listdir(cache) == ["information.json"]
    site.cuts.clear()
    site.publish("models", "big", VECTORS, parts=2)
    assert len(downloader.load("big")) == 2


def test_running_text_comes_in_sentences_of_ten_thousand_tokens_and_trains(site):
    site.publish("corpora", "text", b" one two three" * 5000, record_format="list of str (tokens)")
    corpus = downloader.load("text")
    assert [len(sentence) for sentence in corpus] == [10_000, 5000]
    assert Word2Vec(corpus, vector_size=4, epochs=1).wv.get_vecattr("two", "count") == 5000


RECORDS = [{"id": "1", "text": 'a "b",\nc\u2028é'}, {"id": "2", "text": "long " * 40_000}]
TABLE = 'id{0}text\r\n1{0}"a ""b"",\nc\u2028é"\r\n2{0}' + RECORDS[1]["text"] + "\r\n"


@pytest.mark.parametrize(
    "content",
    ["\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS), TABLE.format(","), TABLE.format("\t")],
    ids=["json", "commas", "tabs"],
)
def test_records_are_dicts_each_time_they_are_read(content, site):
    site.publish("corpora", "news", content.encode(), record_format="dict", fields={"id": "", "text": ""})
    corpus = downloader.load("news")
    assert list(corpus) == list(corpus) == RECORDS


def test_a_data_set_of_splits_is_one_dict(site):
    site.publish("corpora", "task", json.dumps({"dev": RECORDS}).encode(), record_format="dict", num_records=-1)
    assert downloader.load("task")["dev"] == RECORDS


@pytest.mark.parametrize(("content", "message"), [(b"<doc/>", "return_path=True"), (b"{}\n{", "line 2")])
def test_records_in_another_form_are_an_error(content, message, site):
    site.publish("corpora", "odd", content, record_format="dict", fields={"id": ""})
    with pytest.raises(ValueError, match=message):
        list(downloader.load("odd"))


def test_info_describes_one_or_all(site):
    site.publish("corpora", "old", b"", latest=False)
    assert downloader.info("glove-tiny") == site.catalogue["models"]["glove-tiny"]
    assert downloader.info(show_only_latest=False) == site.catalogue
    assert downloader.info() == {**site.catalogue, "corpora": {}}
    assert downloader.info(name_only=True) == {"corpora": [], "models": ["glove-tiny"]}
    with pytest.raises(ValueError, match="did you mean glove-tiny"):
        downloader.load("GloVe_tiny")


@pytest.mark.parametrize("answer", [None, b"<html>Sign in to the network</html>", b"[]"])
def test_without_a_catalogue_the_last_copy_serves(answer, site):
    good, site.files["/list.json"] = site.files["/list.json"], answer
    with pytest.raises(ValueError, match="has no copy"):
        downloader.info()
    site.files["/list.json"] = good
    downloader.info()
    site.files["/list.json"] = answer
    assert downloader.info() == downloader.info() == site.catalogue


def test_an_entry_cannot_name_a_file_outside_its_folder(site):
    site.publish("models", "odd", VECTORS, file_name="../odd.gz")
    with pytest.raises(ValueError, match="plain file name"):
        downloader.load("odd")


def test_the_command_describes_and_downloads(capsys, cache):
    main(["--info", "name"])
    assert json.loads(capsys.readouterr().out)["models"] == ["glove-tiny"]
    main(["-d", "glove-tiny"])
    assert capsys.readouterr().out == f"{cache / 'glove-tiny' / 'glove-tiny.gz'}\n"
    with pytest.raises(SystemExit, match="1"):
        main(["-i", "nothing"])
    assert "no corpus or model named 'nothing'" in capsys.readouterr().err


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The calls that reach `hf_hub_download`, which here answers from `tmp_path`."""
    calls = []

    def download(repo_id, filename, *, repo_type, revision):
        calls.append((repo_id, filename, repo_type, revision))
        return str(tmp_path / filename)

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    return calls


def test_hub_paths_load_wherever_a_path_does(hub, model, tmp_path):
    (tmp_path / "vectors.txt.gz").write_bytes(gzip.compress(VECTORS))
    model.save(tmp_path / "model")
    assert KeyedVectors.load_word2vec_format("hf://datasets/me/words@v2/vectors.txt.gz")["dog"].tolist() == [0.5, 2]
    assert set(hub) == {("me/words", "vectors.txt.gz", "dataset", "v2")}
    assert downloader.load("hf://me/words/vectors.txt.gz").index_to_key == ["cat", "dog"]
    assert downloader.load("hf://me/words/model", return_path=True) == str(tmp_path / "model")
    assert isinstance(Word2Vec.load("hf://me/words/model", mmap="r").wv.vectors, np.memmap)


def test_hub_paths_that_cannot_work_say_why(hub, model, monkeypatch):
    with pytest.raises(ValueError, match="does not name a file"):
        downloader.load("hf://me/words")
    with pytest.raises(OSError, match="read-only"):
        model.save("hf://me/words/model")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ImportError, match=r"\[hub\]"):
        downloader.load("hf://me/words/model")
    assert not hub

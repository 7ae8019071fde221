"""Cleaning text, downloads, conversions, and the similarity of documents by word vectors."""

import gzip
import hashlib
import json
import lzma
import os
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib import import_module
from itertools import islice
from pathlib import Path

import numpy as np

from .inputs import token_lists
from .vectors import vectors_file


def reviews(run):
    with lzma.open(Path(run.data, "labelled", "reviews.tsv.xz"), "rt") as file:
        return [line.split("\t", 1)[1] for line in file]


def preprocess(run, library):
    texts, preprocessing = reviews(run), import_module(f"{library}.parsing.preprocessing")
    len(preprocessing.STOPWORDS)  # imports are not timed, and ours of the stop words waits until now
    with run:
        documents = preprocessing.preprocess_documents(texts)
    return {"thousand tokens": sum(map(len, documents)) / 1e3}


def review_vectors(run, library):
    """The reviews' tokens, and vectors trained on them."""
    path, texts = Path(run.work, "review-vectors.bin"), [text.split() for text in reviews(run)]
    if not path.exists():
        from w2v_c import Word2Vec

        Word2Vec(texts, sg=1, min_count=3).wv.save_word2vec_format(path, binary=True)
    return texts, import_module(f"{library}.models").KeyedVectors.load_word2vec_format(str(path), binary=True)


def soft_cosine(run, library, task):
    package, (texts, wv) = import_module(library), review_vectors(run, library)
    similarities, dictionary = package.similarities, package.corpora.Dictionary([wv.index_to_key])
    tfidf = package.models.TfidfModel(bags := [dictionary.doc2bow(text) for text in texts])
    source = similarities.WordEmbeddingSimilarityIndex(wv)
    if task == "matrix":
        with run:
            matrix = similarities.SparseTermSimilarityMatrix(source, dictionary, tfidf).matrix
        return {"thousand entries": matrix.nnz / 1e3, "mean entry": float(matrix.data.mean())}
    terms, corpus = similarities.SparseTermSimilarityMatrix(source, dictionary, tfidf), list(tfidf[bags])
    queries = [tfidf[dictionary.doc2bow(text[:20])] for text in texts[:100]]
    with run:
        index = similarities.SoftCosineSimilarity(corpus, terms, num_best=10)
        found = [index[query][0][0] for query in queries]
    return {"own review first": float(np.mean(np.arange(len(found)) == found))}


def word_movers(run, library):
    texts, wv = review_vectors(run, library)
    openings = [text[:30] for text in texts]
    wv.wmdistance(*openings[:2])  # imports POT
    with run:
        index = import_module(library).similarities.WmdSimilarity(openings, wv, num_best=10)
        best = [index[text[30:60]] for text in texts[:5]]
    return {"mean score": float(np.mean([score for pairs in best for _, score in pairs]))}


def sharded(run, library):
    package, texts = import_module(library), list(islice(token_lists(run.corpus), 100_000))
    dictionary = package.corpora.Dictionary(texts)
    bags = [dictionary.doc2bow(text) for text in texts]
    with tempfile.TemporaryDirectory() as folder, run:
        index = package.similarities.Similarity(f"{folder}/index", bags, len(dictionary), num_best=10)
        best = [index[bag] for bag in bags[:200]]
    return {"mean score": float(np.mean([score for pairs in best for _, score in pairs]))}


def convert(run, library, script, rows=50_000, size=100):
    function = getattr(import_module(f"{library}.scripts.{script}"), script)
    source = vectors_file(run, rows, size, False)
    with tempfile.TemporaryDirectory() as folder:
        if script == "glove2word2vec":
            Path(folder, "glove.txt").write_bytes(Path(source).read_bytes().partition(b"\n")[2])
            source = f"{folder}/glove.txt"
        with run:
            function(source, f"{folder}/converted")


GENSIM_READER = """
from gensim.downloader import base_dir
from gensim.models import KeyedVectors

def load_data():
    return KeyedVectors.load_word2vec_format(base_dir + "/vectors/vectors.gz")
"""


def download(run, library, rows=50_000, size=100):
    """Download and load text vectors, from a server on this machine."""
    data = gzip.compress(Path(vectors_file(run, rows, size, False)).read_bytes(), 1)
    entry = {"file_name": "vectors.gz", "parts": 1, "checksum": hashlib.md5(data).hexdigest()}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "vectors").mkdir()
        Path(folder, "vectors", "vectors.gz").write_bytes(data)
        Path(folder, "vectors", "__init__.py").write_text(GENSIM_READER)
        Path(folder, "list.json").write_text(json.dumps({"corpora": {}, "models": {"vectors": entry}}))
        server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ.update(GENSIM_DATA_DIR=f"{folder}/cache", no_proxy="127.0.0.1")
        import_module(f"{library}.models")
        downloader, address = import_module(f"{library}.downloader"), f"http://127.0.0.1:{server.server_port}"
        downloader.DOWNLOAD_BASE_URL, downloader.DATA_LIST_URL = address, f"{address}/list.json"
        if library == "gensim":  # its address is a default argument
            downloader._load_info = partial(downloader._load_info, downloader.DATA_LIST_URL)
        with run:
            wv = downloader.load("vectors")
        server.shutdown()
    return {"thousand words": len(wv) / 1e3}

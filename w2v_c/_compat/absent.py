"""What to use instead of the parts of gensim that w2v_c does not have."""

import sys
from typing import NoReturn

_KEEP_GENSIM = "import it from gensim, which works beside w2v_c"
_ADVICE = {
    "downloader": "download the file, or call gensim.downloader.load(name, return_path=True), "
    "and open it with KeyedVectors.load_word2vec_format",
    "doc2vec taggeddocument taggedlinedocument": "for vectors of documents use wv.get_mean_vector(tokens) "
    f"or w2v_c.similarities.DocumentIndex, or {_KEEP_GENSIM}",
    "ldamodel ldamulticore hdpmodel nmf ensemblelda ldaseqmodel atmodel authortopicmodel": "for topics use "
    f"w2v_c.models.PlsaModel or LsiModel, or {_KEEP_GENSIM}",
    "similarity": "use MatrixSimilarity, SparseMatrixSimilarity or DocumentIndex",
    "scripts": "the `w2v` command trains and converts, and load_word2vec_format reads GloVe files as they are",
    "parsing": f"use w2v_c.utils.simple_preprocess, or {_KEEP_GENSIM}",
    "test interfaces topic_coherence coherencemodel bm25model okapibm25model rpmodel logentropymodel "
    "logentropy_model normmodel translationmatrix translation_matrix poincare annoy nmslib termsim wmdsimilarity "
    "softcosinesimilarity sparsetermsimilaritymatrix wordembeddingsimilarityindex wikicorpus textcorpus "
    "hashdictionary bleicorpus svmlightcorpus lowcorpus ucicorpus malletcorpus": _KEEP_GENSIM,
}


def _raise_advice(module: str, name: str) -> None:
    for names, advice in _ADVICE.items():
        if name.lower() in names.split():
            raise ImportError(f"{module} has no {name}: {advice}")


def refuse(module: str, name: str) -> NoReturn:
    """The end of a package's `__getattr__`."""
    _raise_advice(module, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Adviser:
    """The last import finder asked, so it only sees modules that do not exist."""

    @staticmethod
    def find_spec(fullname: str, path: object = None, target: object = None) -> None:
        if fullname.startswith("w2v_c."):
            _raise_advice(*fullname.rsplit(".", 1))


def install() -> None:
    sys.meta_path.append(_Adviser)

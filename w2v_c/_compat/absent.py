"""What to use instead of the parts of gensim that w2v_c does not have."""

import sys
from typing import NoReturn

GENERAL_ADVICE = "the page 'Switching from gensim' in w2v_c's manual says what to use in its place"

# For each piece of advice, the modules and classes that it is for, in lower case.
_ADVICE = {
    "for topics use w2v_c.models.PlsaModel or LsiModel, or scikit-learn's LatentDirichletAllocation or NMF": """
        ldamodel ldamulticore hdpmodel nmf ensemblelda ldaseqmodel atmodel authortopicmodel""",
    "for the coherence of topics use the tomotopy package": "topic_coherence coherencemodel coherencemetric",
    "to rank documents use w2v_c.similarities.DocumentIndex; to weight terms, w2v_c.models.TfidfModel": """
        bm25model okapibm25model lucenebm25model atirebm25model logentropymodel logentropy_model""",
    "use w2v_c.matutils.unitvec on each document": "normmodel",
    "use w2v_c.models.LsiModel, or scikit-learn's SparseRandomProjection": "rpmodel",
    "to map one set of vectors onto another use KeyedVectors.aligned_to": "translationmatrix translation_matrix",
    "w2v_c has no hyperbolic vectors; for the nodes of a graph, train Word2Vec on random walks": """
        poincare poincaremodel""",
    "use KeyedVectors.most_similar_batch, or pass any object with most_similar(vector, topn) as indexer=": """
        annoy nmslib""",
    "use the rapidfuzz package for edit distances": "levenshtein levenshteinsimilarityindex fastss",
    "write the text one sentence a line, and read it with w2v_c.models.word2vec.LineSentence": """
        wikicorpus textcorpus textdirectorycorpus""",
    "use w2v_c.corpora.Dictionary, or scikit-learn's HashingVectorizer": "hashdictionary",
    "use w2v_c.corpora.MmCorpus; any iterable of lists of (id, weight) pairs is a corpus too": """
        bleicorpus svmlightcorpus lowcorpus ucicorpus malletcorpus""",
    "a corpus is any iterable, and a transformation any object with __getitem__, so no base class is needed": """
        interfaces""",
    "gensim 4 removed it; for summaries and keywords use the sumy or yake package": "summarization",
    "gensim 4 removed it; for lemmas use the spaCy or simplemma package": "lemmatize",
    "gensim 4 removed it; for fastText's files use models.fasttext.load_facebook_model": "wrappers",
    "gensim 4 removed it; use models.doc2vec.TaggedDocument(words, tags)": "labeledsentence",
    "gensim 4 removed it; use similarities.SparseTermSimilarityMatrix.inner_product": "softcossim",
    "use KeyedVectors.key_to_index, get_vecattr and set_vecattr": "vocab doctag",
    "use models.KeyedVectors": "doc2veckeyedvectors",
    "join the vectors of the models with numpy.hstack": "test_doc2vec",
    "use Python's pickle module": "pickle unpickle",
}
_ADVICE_BY_NAME = {name: advice for advice, names in _ADVICE.items() for name in names.split()}


def advice_for(name: str) -> str | None:
    return _ADVICE_BY_NAME.get(name.lower())


def refuse(module: str, name: str) -> NoReturn:
    """A package's `__getattr__`. It raises AttributeError, so that `hasattr` works."""
    advice = advice_for(name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}" + (f": {advice}" if advice else ""))


class _Adviser:
    """The last import finder asked, so it only sees modules that do not exist.

    `from package import name` drops an AttributeError and looks for a module, so it ends here too.
    """

    @staticmethod
    def find_spec(fullname: str, path: object = None, target: object = None) -> None:
        package, _, name = fullname.rpartition(".")
        if fullname.startswith("w2v_c.") and (advice := advice_for(name)):
            raise ImportError(f"{package} has no {name}: {advice}", name=fullname)


def install() -> None:
    sys.meta_path.append(_Adviser)

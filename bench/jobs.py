"""The table of jobs and their sides. The first side of each is the one that ratios are taken against."""

from dataclasses import dataclass
from importlib.util import find_spec

from w2v_c import supported_kernels

lazy from . import tables


@dataclass
class Setup:
    corpus: str
    data: str
    work: str
    workers: int


@dataclass
class Side:
    name: str
    function: str
    arguments: dict
    target: float = 0
    seeds: int = 1
    is_peer: bool = False
    tolerance: float = 0.01  # of the quality gate


def peer(name, function, seeds=1, **arguments):
    return Side(name, function, arguments, seeds=seeds, is_peer=True)


def ours(function, target, name="w2v_c", seeds=1, tolerance=0.01, **arguments):
    return Side(name, function, arguments, target, seeds, tolerance=tolerance)


def pair(function, target, seeds=1, **arguments):
    """The same call on gensim and on w2v_c."""
    return [
        peer("gensim", function, seeds, library="gensim", **arguments),
        ours(function, target, seeds=seeds, library="w2v_c", **arguments),
    ]


def also(sides, name, target, seeds=1, **changes):
    """One more of our sides, like the second but for `changes`."""
    return ours(sides[1].function, target, f"w2v_c, {name}", seeds, **{**sides[1].arguments, **changes})


MODES = {"skip-gram": {"sg": 1}, "CBOW": {"sg": 0}}
TREE_MODES = {f"{name}, hs": {**mode, "hs": 1, "negative": 0} for name, mode in MODES.items()}
VARIED = [
    ("vector_size", 32),
    ("vector_size", 128),
    ("vector_size", 300),
    ("window", 2),
    ("window", 10),
    ("negative", 15),
    ("sample", 0),
    ("sample", 1e-5),
]
ON_HALF = r"=|^fastText|^GloVe|^objectives"  # the jobs that run on the first half of the corpus
TRAIN = "training.train"


def training_jobs(programs):
    jobs = {}
    for (name, mode), target, avx2_target in zip(MODES.items(), (40, 14), (25, 7), strict=True):
        sides = jobs[name] = pair(TRAIN, target, seeds=3, **mode)
        sides += [also(sides, "from lists", 0, feed="lists"), also(sides, "blas", 1.3, kernel="blas")]
        if "avx2" in supported_kernels()[1:]:
            sides.append(also(sides, "avx2", avx2_target, 3, kernel="avx2"))
        if mode["sg"]:
            sides += [peer(label, "training.program", command=command) for label, command in programs.items()]
    for (name, mode), target in zip(TREE_MODES.items(), (10, 7), strict=True):
        jobs[name] = pair(TRAIN, target, seeds=3, **mode)
    for (name, mode), target in zip(MODES.items(), (12, 5), strict=True):
        for setting, value in VARIED:
            seeds = 3 if (setting, value) == ("vector_size", 32) and not mode["sg"] else 1  # it is near the gate
            jobs[f"{name}, {setting}={value}"] = pair(TRAIN, target, seeds, epochs=2, **mode, **{setting: value})
    walking = {"sg": 1, "window": 10, "vector_size": 128, "min_count": 1}
    for nodes, epochs, target in ((34, 5, 0), (2000, 3, 12), (100_000, 1, 12)):
        jobs[f"walks, {nodes:,} nodes"] = pair(TRAIN, target, made=f"walks-{nodes}", epochs=epochs, **walking)
    jobs["2M words"] = pair(TRAIN, 10, made="zipf", sg=1, min_count=1, epochs=1)
    jobs["short sentences"] = pair(TRAIN, 6, made="baskets", sg=1, epochs=2)
    jobs["100 sentences"] = pair("training.tiny", 1, seeds=3)
    for feed in ("generator", "gzip"):
        jobs[f"from a {feed}"] = [
            peer("reading, then lists", "training.read_then_train", feed=feed, sg=1, epochs=2),
            ours(TRAIN, 1, library="w2v_c", feed=feed, sg=1, epochs=2),
        ]
    for feed, target in (("file", 8), ("lists", 4)):
        jobs[f"build_vocab, {feed}"] = pair("training.build_vocab", target, feed=feed)
    return jobs


def scaling_jobs():
    jobs = {}
    for name, mode in {**MODES, **TREE_MODES}.items():
        jobs[f"threads, {name}"] = [
            ours("training.one_epoch", 0, "one thread", workers=1, **mode),
            ours("training.one_epoch", 1.8, "all threads", seeds=3, **mode),
        ]
    jobs["ten times the corpus"] = [
        ours("training.repeated", 0, "once", times=1),
        ours("training.repeated", 0, "ten times, 256 MiB budget", times=10, memory_budget=1 << 28),
    ]
    jobs["objectives, 2,000 words"] = [
        ours("training.one_epoch", 0, name, sg=1, max_final_vocab=2000, sample=1e-5, **objective)
        for name, objective in (("softmax", {"softmax": True}), ("hs", {"hs": 1, "negative": 0}), ("negatives", {}))
    ]
    for name, mode in MODES.items():
        replicas = {"library": "w2v_c", "deterministic": True, **mode}
        jobs[f"deterministic, {name}"] = [
            ours(TRAIN, 0, "one thread", workers=1, **replicas),
            ours(TRAIN, 1.5, "all threads", seeds=3, **replicas),
            ours(TRAIN, 0, "8 workers", tolerance=0.02, workers=8, **replicas),
        ]
    jobs["cluster"] = [ours(TRAIN, 0, "local", library="w2v_c", sg=1)] + [
        ours("training.cluster", 0, f"{count} processes", tolerance=0.02, processes=count) for count in (2, 8)
    ]
    jobs["cluster, 20 times the corpus"] = [
        ours("training.cluster", target, name, tolerance=0.02, processes=count, times=20, epochs=1)
        for name, count, target in (("1 process", 1, 0), ("2 processes", 2, 1.4))
    ]
    return jobs


def vector_jobs():
    tasks = {
        "load text": 15,
        "save text": 8,
        "load binary": 2,
        "save binary": 1,
        "most_similar": 1.3,
        "1,000 queries": 10,
        "analogies": 10,
    }
    return {
        f"{task}, {rows:,} x {size}": pair("vectors.use", target, task=task, rows=rows, size=size)
        for rows, size in ((50_000, 300), (1_000_000, 100))
        for task, target in tasks.items()
    }


def relative_jobs(glove):
    jobs = {"phrases": pair("relatives.phrases", 8)}
    jobs["command line"] = [
        ours(TRAIN, 0, "library", library="w2v_c", sg=1),
        ours("training.command", 0.9, "w2v train"),
    ]
    for (name, mode), target in zip(MODES.items(), (4, 2.5), strict=True):
        sides = jobs[f"fastText, {name}"] = pair(
            TRAIN, target, 3 if mode["sg"] else 1, model="FastText", epochs=1, **mode
        )
        sides.append(peer("fasttext", "relatives.official_fasttext", epochs=1, **mode))
    models = {**MODES, "fastText, skip-gram": {"model": "FastText", "sg": 1}, "GloVe": {"model": "Glove"}}
    models |= {f"SVD, {kind}": {"model": "CooccurrenceSvd", "weighting": kind} for kind in ("ppmi", "coals", "counts")}
    jobs["models"] = [ours(TRAIN, 0, name, library="w2v_c", **settings) for name, settings in models.items()]
    jobs["co-occurrence SVD"] = [
        peer("SciPy, scikit-learn", "relatives.scipy_ppmi_svd"),
        ours(TRAIN, 2, library="w2v_c", model="CooccurrenceSvd"),
    ]
    jobs["GloVe"] = [peer("Stanford GloVe", "relatives.stanford_glove", folder=glove, epochs=15)] * bool(glove)
    jobs["GloVe"].append(ours(TRAIN, 2 * bool(glove), library="w2v_c", model="Glove", epochs=15))
    return jobs


def document_jobs():
    jobs = {"TF-IDF": pair("documents.tfidf", 8)}
    jobs["TF-IDF"].append(also(jobs["TF-IDF"], "doc2bow for each", 0, one_by_one=True))
    jobs["LSI"] = [peer("SciPy svds", "documents.lsi", library="svds"), *pair("documents.lsi", 2)]
    jobs["LSI"].insert(1, peer("randomized_svd", "documents.lsi", library="sklearn"))
    jobs["PLSA"] = [peer("KL-NMF", "documents.plsa", library="sklearn"), ours("documents.plsa", 5, library="w2v_c")]
    if find_spec("enstop"):
        jobs["PLSA"].append(peer("enstop", "documents.plsa", library="enstop"))
    jobs["LPI, 100,000 documents"] = [ours("documents.large_lpi", 0)]
    jobs["retrieval"] = [ours("documents.retrieval", 0, "tfidf", method="tfidf")] + [
        ours("documents.retrieval", 0, method + ", unmixed" * (weight == 0), method=method, term_weight=weight)
        for method in ("lsi", "plsa", "lpi", "desm")
        for weight in (None, 0)
    ]
    jobs["clustering"] = [
        ours("documents.clustering", 0, method, method=method) for method in ("tfidf", "lsi", "plsa", "lpi", "desm")
    ]
    return jobs


def paragraph_jobs():
    jobs = {
        f"Doc2Vec, {task}, {texts}, dm={dm}": pair("paragraphs.doc2vec", target, texts=texts, task=task, dm=dm)
        for task, target in (("train", 5), ("infer", 10))
        for texts in ("reviews", "polarity")
        for dm in (0, 1)
    }
    jobs["fine-tuning"] = [
        ours("paragraphs.fine_tune", 0, name, frozen_first=frozen_first)
        for name, frozen_first in (("training straight on", False), ("from_pretrained", True))
    ]
    return jobs


def api_jobs():
    return {
        "preprocess_documents": pair("gensim_api.preprocess", 2),
        "term matrix": pair("gensim_api.soft_cosine", 10, task="matrix"),
        "soft cosine, 100 queries": pair("gensim_api.soft_cosine", 2, task="query"),
        "Word Mover's, best 10": pair("gensim_api.word_movers", 2),
        "sharded index": pair("gensim_api.sharded", 2),
        "download and load": pair("gensim_api.download", 2),
        **{name: pair("gensim_api.convert", 2, script=name) for name in ("glove2word2vec", "word2vec2tensor")},
        "alignment": pair("alignment.align", 2),
        "next-item hit rate": pair("alignment.next_item", 2),
    }


def search_jobs():
    jobs = {}
    for collection in ("reviews", "reuters"):
        sides = jobs[f"known items, {collection}"] = [
            peer("bm25s", "search.known_items", library="bm25s", collection=collection),
            ours("search.known_items", 0, library="w2v_c", collection=collection),
        ]
        sides.append(also(sides, "exact_weight=0", 0, exact_weight=0))
    jobs["indexing"] = [peer("bm25s", "search.indexing", library="bm25s"), ours("search.indexing", 0, library="w2v_c")]
    jobs["short texts"] = [peer("TF-IDF", "search.classify", library="sklearn")] + [
        ours("search.classify", 0, pooling, tolerance=0.03, library="w2v_c", pooling=pooling)
        for pooling in ("mean", "tfidf", "sif")
    ]
    return jobs


def all_jobs(programs, glove):
    trainers = training_jobs(programs) | scaling_jobs() | relative_jobs(glove) | paragraph_jobs()
    return trainers | vector_jobs() | document_jobs() | search_jobs() | api_jobs() | tables.jobs()

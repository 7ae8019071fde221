"""Graphs, event logs and columns of text, from the file to the result.

The graph peers need NumPy 1, and so an older Python. PECANPY_PYTHON and ENSMALLEN_PYTHON
name an interpreter that has each; a peer without one is left out.
"""

import json
import lzma
import os
import subprocess
from pathlib import Path

import numpy as np

from .jobs import ours, peer

P = Q = 0.25


def f1_scores(run, graph, nodes, vectors):
    """Predict as many labels as a node has, with half of the nodes labelled, as in the node2vec paper."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier

    rows = {node: row for row, node in enumerate(nodes)}
    pairs = np.loadtxt(f"{run.data}/graphs/{graph}.labels", int)
    pairs = pairs[np.isin(pairs[:, 0], nodes)]
    (labelled, node_of), (labels, label_of) = (np.unique(column, return_inverse=True) for column in pairs.T)
    truth = np.zeros((len(labelled), len(labels)), bool)
    truth[node_of, label_of] = True
    features, scores = vectors[[rows[node] for node in labelled]], []
    for split in range(3):
        train, test = np.array_split(np.random.default_rng(split).permutation(len(truth)), 2)
        classifier = OneVsRestClassifier(LogisticRegression(max_iter=500)).fit(features[train], truth[train])
        ranks = (-classifier.decision_function(features[test])).argsort(axis=1).argsort(axis=1)
        predicted = ranks < truth[test].sum(axis=1, keepdims=True)
        scores.append([f1_score(truth[test], predicted, average=kind, zero_division=0) for kind in ("micro", "macro")])
    return dict(zip(("micro F1", "macro F1"), np.mean(scores, axis=0).tolist(), strict=True))


def node2vec(run, library, graph):
    """Ten walks of 80 nodes, 128 dimensions and one epoch. No side's imports are timed."""
    path = Path(run.work, f"{graph}.edges")
    path.write_bytes(lzma.decompress(Path(f"{run.data}/graphs/{graph}.edges.xz").read_bytes()))
    if library == "w2v_c":
        from w2v_c import Word2Vec
        from w2v_c.corpora import RandomWalks

        with run:
            walks = RandomWalks(path, P, Q, seed=run.seed)
            wv = Word2Vec(walks, vector_size=128, window=10, sg=1, epochs=1, workers=run.workers, seed=run.seed).wv
        return f1_scores(run, graph, wv.index_to_key, wv.vectors)
    settings = json.dumps({"path": str(path), "workers": run.workers, "seed": run.seed, "p": P, "q": Q})
    script, output = Path(__file__).with_name("graph_peers.py"), path.with_suffix(".npz")
    with run:
        command = [os.environ[f"{library.upper()}_PYTHON"], "-I", "-Wignore", script, library, settings, output]
        subprocess.run(command, check=True)
    result = np.load(output)
    run.seconds = float(result["seconds"])
    return f1_scores(run, graph, result["nodes"].tolist(), result["vectors"])


def event_log(run, suffix, rows):
    """Events of rows / 20 users on 100,000 items over 30 days, in no order."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    path = Path(run.work, f"events-{rows}.{suffix}")
    if not path.exists():
        random = np.random.default_rng(0)
        columns = {"user": rows // 20, "item": 100_000, "time": 30 * 86400}
        table = {name: random.integers(count, size=rows) for name, count in columns.items()}
        table["time"] = np.datetime64("2026-01-01", "s") + table["time"]
        (csv.write_csv if suffix == "csv" else parquet.write_table)(pa.table(table), draft := path.with_suffix(".tmp"))
        draft.rename(path)
    return path


def sessions(run, library, suffix, rows=10_000_000):
    """From an event log to a corpus that is ready for training, split at pauses of two days."""
    import pandas as pd

    from w2v_c.corpora import Sessions

    path = event_log(run, suffix, rows)
    with run:
        if library == "w2v_c":
            corpus = Sessions(path, by="user", item="item", order="time", gap="2d")
        else:
            log = pd.read_csv(path, parse_dates=["time"]) if suffix == "csv" else pd.read_parquet(path)
            log = log.sort_values(["user", "time"], kind="stable")
            starts = np.flatnonzero((log["user"].diff() != 0) | (log["time"].diff() > pd.Timedelta(days=2)))
            items = log["item"].tolist()
            corpus = [items[start:stop] for start, stop in zip(starts, [*starts[1:], len(items)], strict=True)]
    return {"sessions": len(corpus)}


def column(run, suffix):
    """`w2v train` for one epoch, on the corpus as text or as a column of a table."""
    from w2v_c.cli import main

    path, flags = run.corpus, []
    if suffix != "txt":
        path, flags = Path(run.work, f"{Path(run.corpus).name}.{suffix}"), ["--column", "text"]
        if not path.exists():
            import pandas as pd

            table = pd.DataFrame({"text": Path(run.corpus).read_text().splitlines()}).reset_index()
            if suffix == "jsonl":
                table.to_json(path, orient="records", lines=True)
            else:
                (table.to_csv if suffix == "csv" else table.to_parquet)(path, index=False)
    output = str(Path(run.work, "column.bin"))
    with run:
        settings = ["--iter", "1", "--threads", str(run.workers), "--debug", "0", "--binary", "1", "-o", output]
        assert main(["train", str(path), *flags, *settings]) == 0


def jobs():
    jobs = {}
    for title, graph in (("BlogCatalog", "blogcatalog"), ("PPI", "ppi")):
        for name, library, target in (("PecanPy", "pecanpy", 20), ("ensmallen", "ensmallen", 4)):
            has_peer = f"{library.upper()}_PYTHON" in os.environ
            jobs[f"node2vec, {title}, against {name}"] = [
                *[peer(name, "tables.node2vec", library=library, graph=graph)] * has_peer,
                ours("tables.node2vec", target * (has_peer and title == "BlogCatalog"), library="w2v_c", graph=graph),
            ]
    for suffix in ("parquet", "csv"):
        jobs[f"sessions, 10M rows, {suffix}"] = [
            peer("pandas", "tables.sessions", library="pandas", suffix=suffix),
            ours("tables.sessions", 0, library="w2v_c", suffix=suffix),
        ]
    jobs["column of text"] = [
        ours("tables.column", 0, suffix, suffix=suffix) for suffix in ("txt", "parquet", "csv", "jsonl")
    ]
    return jobs

"""Run jobs one side after another, each in a fresh process, and print time, peak memory, ratio and quality."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from . import inputs, report
from .jobs import ON_HALF, Setup, all_jobs

BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")


def measure(side, seed, setup):
    request = json.dumps([side.function, {**side.arguments, "seed": seed}, vars(setup)])
    environment = {name: value for name, value in os.environ.items() if name not in BLAS_OVERRIDES}
    command = [sys.executable, "-m", "bench.measure", request]
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def run_side(side, setup):
    """The median time over the side's seeds, and their mean scores. Only a peer's scores may come from the cache."""
    cache_file = Path(setup.work, "peer-scores.json")
    cache = json.loads(cache_file.read_text()) if cache_file.exists() else {}
    runs, scores = [], []
    if "made" in side.arguments:
        inputs.made(setup, side.arguments["made"])
    for seed in range(1, side.seeds + 1):
        key = json.dumps([Path(setup.corpus).name, setup.workers, side.function, side.arguments, seed], sort_keys=True)
        if not (side.is_peer and runs and key in cache):
            runs.append(measure(side, seed, setup))
            cache[key] = runs[-1]["scores"]
        scores.append(cache[key] if side.is_peer else cache.pop(key))
    cache_file.write_text(json.dumps(cache))
    return {
        "side": side.name,
        "is_peer": side.is_peer,
        "target": side.target,
        "tolerance": side.tolerance,
        "seconds": statistics.median(run["seconds"] for run in runs),
        "megabytes": max(run["megabytes"] for run in runs),
        "seeds": side.seeds,
        "scores": {name: statistics.mean(each[name] for each in scores) for name in scores[0]},
    }


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("corpus", nargs="?", default="", help="a text file with one sentence a line")
    parser.add_argument("--data", default="", help="a folder with eval/, retrieval/ and reuters.tsv.xz")
    parser.add_argument("--only", default="", help="a regular expression for the jobs to run")
    parser.add_argument("--sides", default="", help="a regular expression for the sides to run")
    parser.add_argument("--peer-seeds", type=int, default=3, help="the most seeds that a peer is scored on")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument(
        "--program", action="append", default=[], metavar="NAME=COMMAND", help="a peer that takes word2vec.c's flags"
    )
    parser.add_argument("--glove", default="", help="the folder of Stanford GloVe's programs")
    parser.add_argument("--work", default="build/bench", help="for generated inputs and cached peer scores")
    parser.add_argument("--results", help="append each job's result to this file of JSON lines")
    parser.add_argument("--list", action="store_true", help="name the jobs and stop")
    parser.add_argument("--report", action="store_true", help="print the tables for --results and stop")
    parser.add_argument("--chart", help="with --report, also draw the ratios to this file")
    options = parser.parse_args()
    if options.report:
        return report.print_all(options.results, options.only, options.chart)
    setup = Setup(options.corpus, options.data, options.work, options.workers)
    programs = dict(program.split("=", 1) for program in options.program)
    jobs = {name: sides for name, sides in all_jobs(programs, options.glove).items() if re.search(options.only, name)}
    if options.list:
        return print("\n".join(jobs))
    if not os.path.isfile(options.corpus):
        parser.error("name a corpus file")
    os.makedirs(options.work, exist_ok=True)
    print(report.HEADER)
    for name, sides in jobs.items():
        given = replace(setup, corpus=inputs.first_half(setup)) if re.search(ON_HALF, name) else setup
        sides = [replace(side, seeds=min(side.seeds, options.peer_seeds)) if side.is_peer else side for side in sides]
        result = {
            "job": name,
            "sides": [run_side(side, given) for side in sides if re.search(options.sides, side.name)],
        }
        print(*report.rows(result), sep="\n", flush=True)
        if options.results:
            with open(options.results, "a") as file:
                print(json.dumps(result), file=file)


main()

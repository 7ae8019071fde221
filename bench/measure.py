"""One measurement, in a process of its own. A task does its timed part inside `with run:`, and returns scores."""

import json
import re
import resource
import sys
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace


def peak_megabytes():
    # Linux's ru_maxrss starts from the parent's peak; VmHWM is this program's own.
    status = Path("/proc/self/status")
    if status.exists():
        own = int(re.search(r"VmHWM:\s+(\d+)", status.read_text())[1]) / 1024
        return max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


class Run(SimpleNamespace):
    seconds = 0.0
    megabytes = 0.0

    def __enter__(self):
        self.started = time.perf_counter()

    def __exit__(self, *_):
        self.seconds += time.perf_counter() - self.started
        self.megabytes = peak_megabytes()


if __name__ == "__main__":
    function, arguments, setup = json.loads(sys.argv[1])
    module, name = function.split(".")
    run = Run(**setup, seed=arguments.pop("seed"))
    scores = getattr(import_module(f"bench.{module}"), name)(run, **arguments) or {}
    print("\n" + json.dumps({"seconds": run.seconds, "megabytes": run.megabytes, "scores": scores}))

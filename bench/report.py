"""Results as Markdown rows and as a chart. A ratio is against the job's first side."""

import json
import re

HEADER = "| Job | Side | Seconds | MB | Ratio | Target | Scores | Gate |\n|---|---|--:|--:|--:|--:|---|---|"
GATED = ("analogy", "similarity", "recovery", "accuracy")


def rows(result):
    first = result["sides"][0]
    for side in result["sides"]:
        ratio = first["seconds"] / side["seconds"]
        gaps = [side["scores"][name] - first["scores"][name] for name in GATED if name in side["scores"]]
        gate = "" if side["is_peer"] or side is first or not gaps else "pass"
        cells = [
            result["job"] if side is first else "",
            side["side"] + (f" ({side['seeds']} seeds)" if side["seeds"] > 1 else ""),
            f"{side['seconds']:.3g}",
            f"{side['megabytes']:.0f}",
            "" if side is first else f"{ratio:.2f}x" if ratio < 3 else f"{ratio:.1f}x",
            ""
            if not side["target"] or side is first
            else f"{side['target']:g}x" + " **short**" * (ratio < side["target"]),
            ", ".join(f"{name} {score:.{3 if abs(score) < 100 else 0}f}" for name, score in side["scores"].items()),
            f"**miss** ({min(gaps):.3f})" if gate and min(gaps) < -side["tolerance"] else gate,
        ]
        yield f"| {' | '.join(cells)} |"


def print_all(path, only, chart):
    with open(path) as file:
        latest = {result["job"]: result for result in map(json.loads, file) if re.search(only, result["job"])}
    print(HEADER, *(row for result in latest.values() for row in rows(result)), sep="\n")
    if chart:
        draw(latest.values(), chart)


def draw(results, path):
    from matplotlib.figure import Figure

    bars = [
        (result["job"], result["sides"][0]["seconds"] / side["seconds"], side["target"])
        for result in results
        for side in result["sides"][1:]
        if side["side"] == "w2v_c" and side["target"]
    ]
    names, ratios, targets = zip(*bars, strict=True)
    figure = Figure(figsize=(7.5, 0.9 + 0.25 * len(bars)), layout="constrained")
    axes = figure.add_subplot(xlabel="times as fast as gensim")
    axes.bar_label(axes.barh(names, ratios, color="#4878a8"), fmt="%.1f", label_type="center", color="white", size=8)
    axes.plot(targets, names, "|", color="#c44e52", markersize=11, markeredgewidth=2, label="target")
    axes.set_ylim(len(bars) - 0.4, -0.6)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)

"""Writes labels beside points so that they cover neither each other nor the points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)])
_GAPS = np.array([4, 10, 18, 28, 42, 60, 85, 120, 170])  # points


def label_points(axes: Any, points: np.ndarray, labels: Sequence[Any], colours: Sequence[Any]) -> None:
    """Put each label in the nearest free place, with a line to its point if that is not next to it."""
    figure = axes.figure
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # the places hold only while the axes stay where they are
    axes.autoscale(False)
    to_points = 72 / figure.dpi
    spots, frame = axes.transData.transform(points) * to_points, axes.get_window_extent().get_points() * to_points
    taken = np.hstack([spots - 3, spots + 3])  # boxes, as (left, bottom, right, top)
    for point, spot, label, colour in zip(points, spots, labels, colours, strict=True):
        style = {"textcoords": "offset points", "ha": "center", "va": "center", "size": 9, "parse_math": False}
        text = axes.annotate(str(label), point, (0, 0), color=colour, **style)
        half = text.get_window_extent().size * to_points / 2 + 1
        offsets = (_GAPS[:, None, None] * _DIRECTIONS + np.sign(_DIRECTIONS) * half).reshape(-1, 2)
        lows, highs = spot + offsets - half, spot + offsets + half
        near = taken[((taken[:, :2] < highs.max(axis=0)) & (taken[:, 2:] > lows.min(axis=0))).all(axis=1)]
        widths, heights = (
            np.minimum(highs[:, [axis]], near[:, 2 + axis]) - np.maximum(lows[:, [axis]], near[:, axis])
            for axis in (0, 1)
        )
        covered = (widths.clip(0) * heights.clip(0)).sum(axis=1)
        is_outside = ((lows < frame[0]) | (highs > frame[1])).any(axis=1)
        best = int(np.argmin(covered + 1e6 * is_outside))
        text.xyann = tuple(offsets[best])
        taken = np.vstack([taken, [*lows[best], *highs[best]]])
        if best >= len(_DIRECTIONS):
            end = axes.transData.inverted().transform(spot.clip(lows[best], highs[best]) / to_points)
            axes.plot(*np.transpose([point, end]), color=colour, linewidth=0.4, alpha=0.6)

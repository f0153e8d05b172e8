"""The report's figures."""

import io
import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ....bridge.outcomes import Layer
from ..rows import Row
from .comparison import ArmResult

INK, FAINT = "#0072b2", "#8a8a8a"
LAYER_COLOURS = {Layer.PLANNER: INK, Layer.HAND_OFF: "#e69f00", Layer.EXECUTOR: "#009e73"}
WIDTH, NARROW_WIDTH, COLUMNS, POINTS = 8.0, 4.0, 4, 300
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar in a name is a dollar
    "svg.fonttype": "none",
    "svg.hashsalt": "tallgrass",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}


def draw_figures(
    rows: Mapping[str, Sequence[Row]], arms: Sequence[ArmResult], is_narrow: bool = False
) -> dict[str, bytes]:
    """The three figures as SVG and PNG, by file name. Narrow ones are for a phone, and only SVG."""
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figures = {
            "arms": _arms(arms, is_narrow),
            "milestones": _milestones(rows, is_narrow),
            "failures": _failures(rows, is_narrow),
        }
        for name, figure in figures.items():
            for kind in ("svg",) if is_narrow else ("svg", "png"):
                figure.savefig(file := io.BytesIO(), format=kind, dpi=150, metadata={"Date": None})
                figure.set_layout_engine("none")  # once is enough
                files[f"{name}{'.narrow' * is_narrow}.{kind}"] = file.getvalue()
    return files


def _short(label: str, width: int = 40) -> str:
    plain = "".join(letter if letter.isprintable() else " " for letter in label)
    plain = plain if len(plain) <= 2 * width else f"…{plain[-2 * width + 1 :]}"
    # A space after each key lets a line break there, and not in the middle of a value.
    return textwrap.fill(plain.replace("=", "= "), width + 1).replace("= ", "=")


def _by_arm(labels: Sequence[str], is_narrow: bool) -> tuple[Figure, Axes, Axes]:
    height = 0.9 + 0.3 * len(labels)
    figure = Figure(figsize=(NARROW_WIDTH, 2 * height) if is_narrow else (WIDTH, height))
    left, right = figure.subplots(*((2, 1) if is_narrow else (1, 2)), sharey=True)
    left.set_yticks(range(len(labels)), [_short(label, 20 if is_narrow else 40) for label in labels])
    left.set_ylim(len(labels) - 0.5, -0.5)
    for axes in (left, right):
        axes.grid(axis="x", color="#e6e6e6")
        axes.set_axisbelow(True)
    right.tick_params(left=is_narrow)
    right.xaxis.set_major_formatter(EngFormatter(sep=""))
    right.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure, left, right


def _arms(arms: Sequence[ArmResult], is_narrow: bool) -> Figure:
    figure, success, frames = _by_arm([arm.label for arm in arms], is_narrow)
    frames.axvline(0, color="black", linewidth=0.8)
    for place, arm in enumerate(arms):
        success.plot(arm.success.interval, [place] * 2, color=INK)
        success.plot(arm.success.success_rate, place, "o", color=INK)
        if contrast := arm.against_base:
            colour, fill = (INK, INK) if contrast.distinct else (FAINT, "white")
            frames.plot(contrast.frames.interval, [place] * 2, color=colour)
            frames.plot(contrast.frames.value, place, "o", color=colour, markerfacecolor=fill)
    success.set(xlim=(-0.04, 1.04), xlabel="runs that reached the goal")
    success.xaxis.set_major_formatter(PercentFormatter(1))
    low, high = frames.get_xlim()
    frames.set(xlim=(min(low, -5), max(high, 5)), xlabel="frames, minus the base's")
    return figure


def _milestones(rows: Mapping[str, Sequence[Row]], is_narrow: bool) -> Figure:
    columns = min(2 if is_narrow else COLUMNS, len(rows))
    lines = math.ceil(len(rows) / columns)
    figure = Figure(figsize=(NARROW_WIDTH if is_narrow else WIDTH, 0.7 + 1.6 * lines))
    panels = list(figure.subplots(lines, columns, sharex=True, sharey=True, squeeze=False).flat)
    frames = np.linspace(0, max(1, *(row.frames for arm in rows.values() for row in arm)), POINTS)
    curves = [
        np.array([np.searchsorted(sorted(row.milestones.values()), frames, "right") for row in arm])
        for arm in rows.values()
    ]
    for axes, label, won in zip(panels, rows, curves, strict=False):
        axes.fill_between(frames, *np.percentile(won, (10, 90), axis=0), color=INK, alpha=0.15, linewidth=0)
        axes.plot(frames, curves[0].mean(axis=0), "--", color=FAINT)
        axes.plot(frames, won.mean(axis=0), color=INK)
        axes.set_title(_short(label, (50 if is_narrow else 100) // columns), fontsize=9)
    for place in range(len(rows), len(panels)):
        panels[place].set_visible(False)
        panels[place - columns].tick_params(labelbottom=True)
    panels[0].xaxis.set_major_formatter(EngFormatter(sep=""))
    panels[0].xaxis.set_major_locator(MaxNLocator(4, integer=True))
    panels[0].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.supxlabel("frames", fontsize=9)
    figure.supylabel("milestones won", fontsize=9)
    return figure


def _failures(rows: Mapping[str, Sequence[Row]], is_narrow: bool) -> Figure:
    figure, counts, frames = _by_arm(list(rows), is_narrow)
    before = np.zeros((2, len(rows)))
    for layer, colour in LAYER_COLOURS.items():
        charged = [
            [one for row in arm for one in row.failures if one.layer is layer] for arm in rows.values()
        ]
        totals = [list(map(len, charged)), [sum(one.frames for one in arm) for arm in charged]]
        means = np.array(totals) / [len(arm) for arm in rows.values()]
        counts.barh(range(len(rows)), means[0], left=before[0], color=colour, label=layer.value)
        frames.barh(range(len(rows)), means[1], left=before[1], color=colour)
        before += means
    counts.set(xlabel="failed subgoals a run", xlim=(0, max(1, 1.05 * before[0].max())))
    frames.set(xlabel="frames spent on them, a run", xlim=(0, max(1, 1.05 * before[1].max())))
    figure.set_figheight(figure.get_figheight() + 0.3)
    figure.legend(loc="outside upper center", ncols=len(LAYER_COLOURS), frameon=False)
    return figure

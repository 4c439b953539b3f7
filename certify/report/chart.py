"""Small line charts as inline SVG. Colours come from the page's style sheet, so they follow its theme."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from html import escape
from itertools import groupby
from typing import NamedTuple

from .card import Phrase

WIDTH, HEIGHT = 360, 226
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 348, 26, 188
# Shapes with an area, around a point. Some programs that draw a PDF leave out the caps of a line of no length.
_SQUARE, _DISC = "m-2.2 -2.2h4.4v4.4h-4.4z", "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0z"


class Series(NamedTuple):
    name: Phrase
    xs: Sequence[float]
    ys: Sequence[float]  # NaN leaves a gap
    style: str  # a class of the style sheet: "first", "second" or "third"
    dots: bool = False
    errors: Sequence[float] = ()  # the half-length of a bar through each dot


class Chart(NamedTuple):
    caption: Phrase
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    mark: tuple[float, str] | None = None  # an abscissa, and its name
    shaded: tuple[tuple[float, float], ...] = ()  # where a claim fails
    log_x: bool = False
    log_y: bool = False
    whole_x: bool = False  # the abscissa is an integer


class _Axis:
    def __init__(self, values: list[float], start: float, end: float, log: bool, margin: float) -> None:
        self.log, self.start, self.end = log, start, end
        scaled = [math.log10(v) for v in values if v > 0] if log else values
        low, high = min(scaled), max(scaled)
        room = (high - low) * margin if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1
        self.low, self.high = low - room, high + room

    def __call__(self, value: float) -> float:
        """The value's position in the picture, or NaN if it has none."""
        if not math.isfinite(value) or (self.log and value <= 0):
            return math.nan
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

    def ticks(self, whole: bool = False) -> list[float]:
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * m for m in (1, 2, 5, 10) if unit * m >= rough)
        if whole or self.log:
            step = max(step, 1)
        ticks = [i * step for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        return [10.0**tick for tick in ticks] if self.log else ticks


def svg(chart: Chart, description: str) -> str:
    x = _Axis([v for s in chart.series for v in s.xs], _LEFT, _RIGHT, chart.log_x, 0.03)
    y = _Axis([v for s in chart.series for v in s.ys if math.isfinite(v)], _BOTTOM, _TOP, chart.log_y, 0.08)
    parts = [
        f'<rect class="fails" x="{x(a) - 2:g}" y="{_TOP}" width="{x(b) - x(a) + 4:.1f}" height="{_BOTTOM - _TOP}"/>'
        for a, b in chart.shaded
    ]
    for tick in y.ticks():
        parts.append(f'<path class="grid" d="M{_LEFT} {y(tick)}H{_RIGHT}"/>')
        parts.append(_label(_LEFT - 6, y(tick) + 4, _number(tick), "end"))
    for tick in x.ticks(chart.whole_x):
        parts.append(f'<path class="axis" d="M{x(tick)} {_BOTTOM}v4"/>')
        parts.append(_label(x(tick), _BOTTOM + 17, _number(tick), "middle"))
    parts.append(f'<path class="axis" d="M{_LEFT} {_BOTTOM}H{_RIGHT}"/>')
    parts.append(_label((_LEFT + _RIGHT) / 2, HEIGHT - 4, chart.x_label, "middle"))
    parts.append(_label(0, 13, chart.y_label, "start"))
    if chart.mark:
        at = x(chart.mark[0])
        parts.append(f'<path class="mark" d="M{at} {_TOP}V{_BOTTOM}"/>')
        right = at > (_LEFT + _RIGHT) / 2
        parts.append(_label(at - 6 if right else at + 6, _TOP + 11, chart.mark[1], "end" if right else "start"))
    parts += [_series(series, x, y) for series in chart.series]
    return (
        f'<svg class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(description)}">'
        f"{''.join(parts)}</svg>"
    )


def _series(series: Series, x: _Axis, y: _Axis) -> str:
    points = [(x(a), y(b)) for a, b in zip(series.xs, series.ys, strict=True)]
    runs = [list(run) for missing, run in groupby(points, key=lambda p: math.isnan(p[1])) if not missing]
    if not series.dots:
        path = "".join("M" + " ".join(f"{a:g} {b:g}" for a, b in run) for run in runs)
        return f'<path class="curve {series.style}" d="{path}"/>'
    shape = _SQUARE if series.style == "second" else _DISC
    dots = "".join(f"M{a:g} {b:g}{shape}" for run in runs for a, b in run)
    bars = "".join(
        f"M{x(a):g} {y(b + error):g}V{_BOTTOM if math.isnan(y(b - error)) else y(b - error):g}"
        for a, b, error in zip(series.xs, series.ys, series.errors, strict=False)
        if not math.isnan(y(b))
    )
    return f'<path class="bars {series.style}" d="{bars}"/><path class="dots {series.style}" d="{dots}"/>'


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'


def _number(value: float) -> str:
    exact = Decimal(f"{value:.8g}").normalize()
    return format(exact, "f" if -3 <= exact.adjusted() < 5 else "e").replace("+", "").replace("-", "−")

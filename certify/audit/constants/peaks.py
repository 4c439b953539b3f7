"""Where a claim is tightest: a point in closed form where there is one, or a family of points that approaches it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from flint import arb, ctx

from ...algebra.building import ZERO, midpoint, minus, over, plus, power, rounded, term, times
from ...algebra.convert import tidy
from ...kernel.terms import INTEGER, Term, make, substitute, subterms
from ...numeric.axes import Axis
from ...numeric.recognition import recognised
from .climbing import CEILING, Ascent, Spot, seeds
from .landscape import FAR, Landscape, Problem, S, Site, landscapes
from .regions import inside

WORK_PER_SECOND = 120_000  # subterms evaluated in the climbs
MAX_VARIABLES = 24
BEYOND = arb((1, FAR))  # 2^FAR, where even 1/log(s) is negligible
SIMPLE = tuple(term(Fraction(x)) for x in ("1", "2", "0", "1/2", "3", "-1", "1/4"))


class Peak(NamedTuple):
    land: Landscape
    site: Site  # every entry is a term
    height: arb | None  # its limit, along a family; None if that is infinite
    exact: bool  # no coordinate had to be rounded

    @property
    def path(self) -> dict[Term, Term]:
        """Each variable as a term in S and the given constants."""
        path: dict[Term, Term] = {}
        for axis in self.land.axes:
            x = substitute(self.site[axis.variable], path)  # type: ignore[arg-type]
            path[axis.variable] = make("ceil", x) if axis.variable.sort == INTEGER != x.sort else x
        return path

    @property
    def approached(self) -> bool:
        return _escapes(self.site)

    @property
    def threshold(self) -> Term | None:
        """The constant's value at which the claim is tight, in terms of the variables."""
        found = self.land.measured(self.site, 1000) or self.land.measured(self.site)
        return found[1].root if found else None


def irrational_parts(problem: Problem) -> list[Term]:
    """The closed subterms that a closed form might be built from."""
    found = subterms(*problem.claim.assumptions, problem.claim.goal, *problem.given.values())
    return [t for t in found if not t.free and not t.loose and (len(t.args) == 1 and t.op not in ("neg", "not"))][:4]


def _escapes(site: Site) -> bool:
    return any(isinstance(t, Term) and S in t.free for t in site.values())


def _diverges(land: Landscape, site: Site) -> bool:
    heights: list[arb] = []
    for s in (10**50, 10**70, 10**90, 10**120):
        if (height := land.height(site, s)) is None:  # perhaps because it is too large even for Arb
            first, *later = (land.height(site, s) or arb(0) for s in (2, 8, 200, 10**4))
            return any(h > CEILING * (1 + abs(first)) for h in later)
        if heights and not height > heights[-1] + abs(heights[-1]) / 100:
            return False
        heights.append(height)
    beyond = land.height(site, BEYOND)
    return bool(heights[-1] > 1.3 * abs(heights[0]) if beyond is None else beyond > 5 * abs(heights[-1]))


def _nearby(x: arb) -> list[Term]:
    """The simplest number that x may be converging to."""
    if not x.is_finite() or not abs(x) < 1000:
        return []
    simple = midpoint(x).limit_denominator(12)
    return [term(simple)] if abs(x - term(simple).data) < 1e-4 else []


def _resting_places(axis: Axis, x: arb) -> list[Term]:
    """Exact values for a variable that is now at x, the plainest first."""
    found = [bound.term for bound in (*axis.lows, *axis.highs) if not bound.strict]
    found += [*SIMPLE, *(_nearby(x) if abs(x) < 20 else ()), *inside(axis)]  # further out it may be escaping
    return [t for t in dict.fromkeys(found) if axis.variable.sort != INTEGER or t.sort == INTEGER]


def _approaches(axis: Axis, x: arb) -> Iterator[Term]:
    """Terms in S that run to an end of the axis, or to a nearby point at which the height may be undefined."""
    real = axis.variable.sort != INTEGER
    for s in (S, power(S, 2)):
        for side, near, far in ((1, axis.lows, axis.highs), (-1, axis.highs, axis.lows)):
            for end in (bound.term for bound in near if bound.term.free and not far):
                yield from (times(s, end), plus(end, times(side, s)))
            yield from () if far else (times(side, s),)
            for end in (bound.term for bound in near if real):
                widths = [tidy(minus(bound.term, end)) for bound in far if (bound.term.free or end.free)]
                yield from (plus(end, over(width, s)) for width in (*widths, term(side)))
        for centre in _nearby(x) if real else ():
            yield from (plus(centre, over(side, s)) for side in (1, -1))


class Pinner:
    """Replaces the coordinates of a summit, one by one, by terms that lose no height."""

    def __init__(self, ascent: Ascent, spot: Spot) -> None:
        self.ascent, self.land, self.spot, self.exact = ascent, ascent.land, spot, True

    def position(self, var: Term) -> arb:
        return self.land.place(self.spot.site).known[var]

    def loose(self) -> list[Axis]:
        return [axis for axis in self.land.axes if axis.variable in self.spot.free]

    def pin(self, var: Term, options: Sequence[Term], climbing: bool = False, bits: int = 38) -> bool:
        for option in options:
            site = self.spot.site | {var: option}
            if (height := self.land.height(site)) is not None:
                spot = self.ascent.climb(Spot(site, height)) if climbing else Spot(site, height)
                if spot.height > self.spot.height - self.spot.margin(bits):
                    self.spot = spot
                    return True
        return False

    def each(self, options: Callable[[Axis, arb], Sequence[Term]], climbing: bool = False) -> bool:
        axes = self.loose()
        return any(self.pin(a.variable, options(a, self.position(a.variable)), climbing) for a in axes)

    def probes(self, axis: Axis, x: arb) -> list[Term]:
        """A direction in which the height is constant, as scaling often is, shows only when the others may adjust."""
        if len(self.spot.free) < 2:
            return []
        feasible = [t for t in _resting_places(axis, x) if self.land.height(self.spot.site | {axis.variable: t})]
        feasible.sort(key=lambda t: t.op == "num" and not x * t.data > 0)
        leaving = abs(self.spot.site[axis.variable]) > 15  # type: ignore[arg-type]
        ends = [t for t in _approaches(axis, x) if leaving and self.near(axis.variable, t, x)]
        return feasible[:2] + ends[:1]

    def near(self, var: Term, option: Term, x: arb) -> bool:
        y = self.land.place(self.spot.site | {var: option}).known[var]
        return bool(abs(y - x) < 1e-4 * (1 + abs(x)) or (x * y > 0 and abs(x).min(abs(y)) > 10**6))

    def walk(self, var: Term) -> None:
        """An integer goes to its best neighbour, and on from there."""
        here = self.position(var).unique_fmpz()
        if here is not None and self.pin(var, [term(int(here))]):
            for step in (1, -1):
                for distance in range(1, 40):
                    before = self.spot
                    self.pin(var, [term(int(here) + step * distance)], climbing=True)
                    if not self.spot.height > before.height + before.margin(38):
                        self.spot = before
                        break

    def identify(self, axis: Axis) -> None:
        """Name an interior coordinate from many digits of it. Along a family it may scale as a power of S."""
        var, x, hints = axis.variable, self.position(axis.variable), irrational_parts(self.land.problem)
        anchor, rate = ZERO, Fraction(0)
        if _escapes(self.spot.site):
            anchor = next(iter(_nearby(x)), ZERO) if abs(x) < 10**6 else ZERO
            x -= anchor.data
            rate = Fraction(round(2 * float(abs(x).log() / arb(FAR).log())), 2) if x != 0 else rate
            x /= arb(FAR) ** term(rate).data

        def placed(c: Term) -> Term:
            t = plus(anchor, times(c, power(S, rate)))
            return make("floor", t) if var.sort == INTEGER != t.sort else t

        guesses = [placed(guess) for guess in (recognised(x, 56, hints), *_nearby(x)) if guess]
        beside = [plus(t, step) for t in guesses for step in (-1, 1) if var.sort == INTEGER]  # next to a jump
        if self.pin(var, guesses + beside, bits=50):
            return
        self.exact = False
        roundings = [placed(rounded(x, digits, side)) for digits in (4, 6, 9, 12, 20) for side in (0, 1, -1)]
        if not self.pin(var, roundings, bits=34):
            self.spot = self.spot._replace(site=self.spot.site | {var: roundings[-3]})

    def divergence(self) -> Site | None:
        """The plainest family along which the height is unbounded, if there is one through the summit."""
        site, land = self.spot.site, self.land
        tries: Iterator[Site] = (
            {a.variable: t} for a in self.loose() for t in _approaches(a, self.position(a.variable))
        )
        tries = takewhile(lambda _: land.work < self.ascent.limit, tries)
        found = next((site | t for t in ([{}] if _escapes(site) else tries) if _diverges(land, site | t)), None)
        for axis in 2 * land.axes if found else ():
            if found and not axis.value:
                x = land.place(found).known[axis.variable]
                options = _resting_places(axis, x)
                if not isinstance(found[axis.variable], Term):
                    moderate = arb("1e-300") < abs(x) < arb("1e300")
                    options += [*_approaches(axis, x), *(rounded(x, digits) for digits in (1, 3, 12) if moderate)]
                sites = (found | {axis.variable: t} for t in options)
                found = next((s for s in sites if _escapes(s) and _diverges(land, s)), found)
        return found if found and all(isinstance(t, Term) for t in found.values()) else None

    def peak(self) -> Peak:
        land = self.land
        if family := self.divergence():
            return Peak(land, family, None, True)
        while (
            self.each(_resting_places) or self.each(self.probes, True) or self.each(lambda a, x: [*_approaches(a, x)])
        ):
            pass
        for var in self.spot.free:
            if var.sort == INTEGER and abs(self.position(var)) < 10**9:
                self.walk(var)
        if _escapes(self.spot.site) and (family := self.divergence()):
            return Peak(land, family, None, True)
        land.bits = 160
        while self.spot.free:
            self.ascent.limit += WORK_PER_SECOND // 2
            if (height := land.height(self.spot.site)) is not None:
                self.spot = self.ascent.polish(Spot(self.spot.site, height))
            self.identify(self.loose()[0])
        site = self.spot.site
        limits = (land.height(site, s) for s in ((BEYOND, FAR**2, FAR) if _escapes(site) else (FAR,)))
        lowest = self.spot.height - self.spot.margin(30)  # beside a jump, too small a step is rounded onto it
        height = next((h for h in limits if h is not None and h > lowest), self.spot.height)
        early = land.height(site, 1000) if _escapes(site) else None
        land.bits = 64
        return Peak(
            land, site, arb(0) if early is not None and abs(height) < abs(early) / 10**12 else height, self.exact
        )


def _summit(land: Landscape, work: int, starts: Sequence[Mapping[Term, Term]]) -> Spot | None:
    spots = []
    for site in (*map(land.site_of, starts), *seeds(land, 90 + 20 * len(land.axes))):
        if land.work < work // 2 and (height := land.height(site)) is not None:
            spots.append(Spot(site, height))
    spots.sort(key=lambda spot: -spot.height.mid())

    def sizes(spot: Spot) -> list[float]:
        return [abs(float(u)) for u in spot.site.values() if isinstance(u, arb)]

    # Moderate points make the plainest answers, and among large integers any ratio can be approached.
    whole = [axis.variable for axis in land.axes if axis.variable.sort == INTEGER and not axis.value]
    chosen = [spot for spot in spots if max(sizes(spot), default=0) < 4][:1]
    chosen += [spot for spot in spots if whole[1:] and spot.site[whole[0]] > 20][:1]  # type: ignore[operator]
    for spot in spots[:20]:
        far = (any(abs(spot.site[v] - other.site[v]) > 1 for v in spot.free) for other in chosen)  # type: ignore[operator]
        chosen += [spot] if len(chosen) < 4 and all(far) else []
    best: Spot | None = None
    for position, spot in enumerate(chosen):
        spot = Ascent(land, land.work + (work - land.work) // (len(chosen) - position)).climb(spot)
        best = spot if best is None or spot.height > best.height + best.margin(34) else best
    return best and Ascent(land, land.work + work // 2).climb(best)


def highest(problem: Problem, seconds: float, starts: Sequence[Mapping[Term, Term]] = ()) -> Peak | None:
    """The supremum of the heights, as far as a search can tell. `starts` are points at which to look as well."""
    if len(problem.variables) > MAX_VARIABLES:
        return None
    with ctx.workprec(320):
        lands = list(landscapes(problem))
        work = int(WORK_PER_SECOND * seconds / max(len(lands), 1))
        summits = [(land, spot) for land in lands if (spot := _summit(land, work, starts))]
        if not summits:
            return None
        land, spot = max(summits, key=lambda pair: pair[1].height.mid())
        return Pinner(Ascent(land, land.work + int(WORK_PER_SECOND * seconds)), spot).peak()

"""From a claim about terms to sequents about polynomials."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256

from ..errors import TooLarge, require
from ..operators import BINDERS
from ..sorts import ORDERED
from ..terms import BOOL, CONNECTIVES, INTEGER, RELATIONS, SCALARS, Claim, Term, body_at, conjuncts, make, variable
from . import normal, polynomials
from .context import ABSURD, EMPTY, PI, Comparison, Context, Either, Known
from .domains import conditions, unused
from .polynomials import ONE, ZERO, Atom, Poly, atom, constant, ratio
from .sequents import Sequent
from .work import limited_afresh, remembered, spend

MAX_PARTS = 5_000  # comparisons in one formula, and scalar places in one opaque term
MAX_WORK = 2_000_000  # to put one claim in normal form
_DIGESTS: dict[str, str] = {}  # never emptied, since a normal form that holds a name may outlive any cache


def atom_of(var: Term) -> Atom:
    return polynomials.variable(var.name, var.sort == INTEGER)


def value(ctx: Context, t: Term) -> Poly:
    """A polynomial that equals t at each point of the context at which t is defined."""
    found = ctx.memo.get(t)
    if found is None:
        found = ctx.memo[t] = _value(ctx, t)
    return found


def _reciprocal(ctx: Context, t: Term) -> Poly:
    """1/t, factor by factor, which spares multiplying out what would only be factored again."""
    if t.op == "mul" and t.depth < 9:
        return _reciprocal(ctx, t.args[0]) * _reciprocal(ctx, t.args[1])
    if t.op == "pow" and (e := value(ctx, t.args[1]).number) is not None:
        return normal.power(ctx, value(ctx, t.args[0]), -e)
    return normal.power(ctx, value(ctx, t), -1)


def _value(ctx: Context, t: Term) -> Poly:
    match t.op:
        case "num":
            return constant(ratio(int(t.data.p), int(t.data.q)))
        case "var" if t.sort in SCALARS:
            return atom_of(t).poly
        case "pi":
            return PI
        case "e":
            return normal.exp(ctx, ONE)
        case "div":
            return value(ctx, t.args[0]) * _reciprocal(ctx, t.args[1])
        case "sum" if t.sort in SCALARS:
            return _sum(ctx, t)
    if t.sort not in SCALARS or t.op in ("apply", "symbol") or t.op in BINDERS:
        digest, places = skeleton(t)
        return atom("opaque", tuple(value(ctx, place) for place in places), (digest, t.sort.name)).poly
    return normal.apply(ctx, t.op, *[value(ctx, arg) for arg in t.args])


def _sum(ctx: Context, t: Term) -> Poly:
    low, high = value(ctx, t.args[1]), value(ctx, t.args[2])
    taken = frozenset(atom_of(v) for v in t.free if v.sort in SCALARS)

    def body(inner: Context, index: Atom) -> Poly:
        return value(inner, body_at(t, variable(index.data[0], INTEGER)))

    def term(inner: Context, i: Poly) -> Poly:
        index = i.lone
        if index and index.is_integer_variable and index not in taken:
            return body(inner, index)
        index, inner = ctx.inside(low, high, taken)  # the sum is being written out, and i is one of its places
        return normal.Substitution(ctx, {index: i})(body(inner, index))

    return normal.summation(ctx, term, low, high, taken)


def _is_guarded(op: str, position: int) -> bool:
    """Whether an argument may be undefined though the whole is defined: a binder's region may be empty."""
    if op in BINDERS:
        return position < BINDERS[op].bound and BINDERS[op].region != "everywhere"
    return op in CONNECTIVES and position == 1


def _name_of(shape: str) -> str:
    """Half of a digest, which is what certificates call a shape. All 256 bits tell that no other shape has the name."""
    digest = sha256(shape.encode()).hexdigest()
    name = digest[:32]
    require(_DIGESTS.setdefault(name, digest) == digest, "two different terms have one name")
    return name


@lru_cache(maxsize=1 << 14)
def skeleton(t: Term, guarded: bool = False, nested: bool = False) -> tuple[str, tuple[Term, ...]]:
    """A name for t with its closed scalar subterms cut out, and those subterms. t is a function of their values.

    Behind a guard a subterm may be undefined though t is defined, so there only total ones are cut out.
    """
    if nested and t.sort in SCALARS and not t.loose and not (guarded and conditions(t)):
        return "_", (t,)
    parts = [skeleton(arg, guarded or _is_guarded(t.op, position), True) for position, arg in enumerate(t.args)]
    places = tuple(place for _, found in parts for place in found)
    if len(places) > MAX_PARTS:
        raise TooLarge("a term has too many parts")
    return _name_of(ascii((t.op, t.plain.data, [name for name, _ in parts]))), places


def _against_infinity(t: Term) -> bool | None:
    """The truth value of a comparison, if it is the same for all values because a side is infinite."""

    def ranks(side: Term) -> tuple[int, ...]:  # -1 for -inf, 0 for every real, 1 for inf
        if side.sort in SCALARS:
            return (0,)
        return {"infinity": (1,), "minus_infinity": (-1,)}.get(side.op, (-1, 0, 1))

    if not any(side.op in ("infinity", "minus_infinity") for side in t.args):
        return None
    outcomes = {getattr(operator, t.op)(a, b) for a in ranks(t.args[0]) for b in ranks(t.args[1])}
    return outcomes.pop() if len(outcomes) == 1 else None


def _comparison(ctx: Context, t: Term) -> Comparison:
    if t.op in ("true", "false"):
        return Comparison(ZERO, ">=") if t.op == "true" else ABSURD
    if t.op in RELATIONS and (truth := _against_infinity(t)) is not None:
        return Comparison(ZERO, ">=") if truth else ABSURD
    if t.op not in RELATIONS or t.args[0].sort not in ORDERED:  # any other proposition is the sign of an unknown
        if t.op == "ne":
            return Comparison(value(ctx, make("eq", *t.args)), ">").negated
        return Comparison(value(ctx, t), ">")
    # An infinite value acts as a real of large size, since it is only compared, and only with finitely many others.
    left, right = (value(ctx, arg) for arg in t.args)
    relation = {"lt": ">", "gt": ">", "le": ">=", "ge": ">=", "eq": "=", "ne": "!="}[t.op]
    return Comparison(right - left if t.op in ("lt", "le") else left - right, relation)


def sides(t: Term, true: bool) -> tuple[bool, tuple[Term, bool], tuple[Term, bool]]:
    """Whether a connective with this truth value asks for both sides or for one; and what it asks of each."""
    left, right = t.args
    match t.op:
        case "and":
            return true, (left, true), (right, true)
        case "or":
            return not true, (left, true), (right, true)
    return not true, (left, not true), (right, true)  # `A => B` is `not A or B`


def statements(ctx: Context, t: Term, true: bool = True) -> tuple[Known, ...]:
    """What follows at a point of the context at which the formula t is defined and has this truth value."""
    spend(1)
    if t.op == "not":
        return statements(ctx, t.args[0], not true)
    if t.op not in CONNECTIVES:
        return (_comparison(ctx, t) if true else _comparison(ctx, t).negated,)
    both, left, right = sides(t, true)
    first, second = statements(ctx, *left), statements(ctx, *right)
    if both:
        return first + second
    return (Either(tuple(o for s in (first, second) for o in _options(s))),)


def _options(s: tuple[Known, ...]) -> tuple[tuple[Known, ...], ...]:
    return s[0].options if len(s) == 1 and isinstance(s[0], Either) else (s,)


def _grant(ctx: Context, t: Term, true: bool = True) -> Context:
    found = statements(ctx, t, true)
    return ctx.add(s for s in found if not (isinstance(s, Comparison) and ctx.evident(s)))


def _goals(ctx: Context, t: Term, true: bool, given: set[Term], scope: tuple[Term, ...]) -> Iterator[Sequent]:
    """Sequents which show that the formula t, where it is defined, has this truth value. `given` are true.

    Only a condition of definedness has a `scope`: the terms in which a variable is not new.
    """
    spend(1)
    if true and t.plain in given:
        return
    if t.op == "not":
        yield from _goals(ctx, t.args[0], not true, given, scope)
    elif t.op in CONNECTIVES:
        both, left, right = sides(t, true)
        if both:
            yield from _goals(ctx, *left, given, scope)
            known = _grant(ctx, *left) if scope else ctx  # a condition is defined only where the earlier ones hold
        else:  # the right side is needed only where the left fails
            known = ctx.add(statements(ctx, left[0], not left[1]))
        if not known.absurd:
            yield from _goals(known, *right, given, scope)
    elif t.op == "forall" and scope and true:
        x = unused(t.data[1], *scope, stem=t.name or "x")
        yield from _goals(ctx, body_at(t, x), True, given, (*scope, x))
    else:
        yield Sequent(ctx, _comparison(ctx, t) if true else _comparison(ctx, t).negated)


@lru_cache(maxsize=1 << 14)
def _size(t: Term) -> int:
    return 1 + sum(map(_size, t.args)) if t.op in CONNECTIVES or t.op == "not" else 1


def context_of(assumptions: Iterable[Term]) -> Context:
    """What is known where these formulas are defined and hold. Bounds go first, as they simplify the rest."""
    ctx = EMPTY
    for t in sorted((part for whole in assumptions for part in conjuncts(whole)), key=lambda t: t.depth):
        for condition in conditions(t):
            ctx = ctx if condition.quantified else _grant(ctx, condition)
        ctx = ctx.add(statements(ctx, t))
    return ctx


@remembered(64)
@limited_afresh(MAX_WORK)
def sequents(claim: Claim) -> tuple[Sequent, ...]:
    """Sequents from which the claim follows: first that its goal is defined, then that it holds."""
    formulas = (*claim.assumptions, claim.goal)
    require(all(t.sort == BOOL and not t.loose for t in formulas), "a claim is made of closed formulas")
    if sum(map(_size, formulas)) > MAX_PARTS:
        raise TooLarge("a claim has too many comparisons")
    parts = [part for whole in claim.assumptions for part in conjuncts(whole)]
    given = {t.plain for part in parts for t in (part, *conditions(part))}
    if all(part.plain in given for part in conjuncts(claim.goal)):
        return ()
    ctx = context_of(parts)
    found: list[Sequent] = []
    for condition in conditions(claim.goal):
        found += _goals(ctx, condition, True, given, formulas)
        ctx = ctx if condition.quantified or condition.op == "implies" else _grant(ctx, condition)
    return (*found, *_goals(ctx, claim.goal, True, given, ()))

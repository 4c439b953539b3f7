"""What a formula is made of, as far as choosing facts and instances goes."""

from __future__ import annotations

from functools import lru_cache

from ...kernel.logic.functions import spine
from ...kernel.terms import BINDERS, CONNECTIVES, RELATIONS, SCALARS, Term

RING = frozenset({"add", "sub", "mul", "div", "neg"})
_INCREASING = frozenset({"add", "mul", "sqrt", "exp", "log", "log2", "min", "max", "floor", "ceil", "and", "or"})


def head(term: Term) -> str:
    """The name of the function that a term applies, or else its operation."""
    function = spine(term)[0]
    return function.name if function.op in ("var", "symbol") else function.op


def is_opaque(term: Term) -> bool:
    """Whether the scalar checker sees the term as an unknown function of the numbers in it."""
    if term.op == "sum":
        return term.sort not in SCALARS
    return term.op in ("apply", "symbol", "infinity", "minus_infinity") or term.op in BINDERS


def children(term: Term) -> tuple[Term, ...]:
    return spine(term)[1] if term.op == "apply" else term.args


@lru_cache(maxsize=20_000)
def atoms(term: Term) -> tuple[Term, ...]:
    """The applications, sums and special functions in a term, outermost first. Some may have loose indices."""
    plain_power = term.op == "pow" and term.args[1].op == "num"
    structure = term.op in RING or term.op in RELATIONS or term.op in CONNECTIVES
    own = term.args and not (structure or plain_power or term.op in ("not", "forall", "exists", "fun"))
    return tuple(dict.fromkeys([term] * bool(own) + [atom for part in children(term) for atom in atoms(part)]))


@lru_cache(maxsize=20_000)
def is_scalar(term: Term) -> bool:
    """Whether the term is arithmetic and logic alone, over real and integer variables."""
    if is_opaque(term):
        return False
    return term.sort in SCALARS if term.op == "var" else all(map(is_scalar, term.args))


@lru_cache(maxsize=20_000)
def unknowns(term: Term) -> tuple[Term, ...]:
    """What the scalar checker sees as the formula's unknowns: variables, and the outermost opaque terms."""
    if term.op == "var" or ((is_opaque(term) or term.op == "sum") and term.op != "fun" and not term.loose):
        inside = [part for arg in term.args for part in unknowns(arg)] if term.op == "sum" else []
        return tuple(dict.fromkeys([term.plain, *inside]))
    return tuple(dict.fromkeys(part for arg in children(term) for part in unknowns(arg)))


def special_terms(term: Term) -> list[Term]:
    """The outermost subterms that are not polynomials, but for the simple ones: functions of a lone variable."""
    inner = {part for atom in atoms(term) for child in children(atom) for part in atoms(child)}
    return [atom for atom in atoms(term) if atom not in inner and atom.depth > 1 and atom.free and not atom.loose]


def leanings(term: Term, sign: int = 1) -> set[tuple[Term, int]]:
    """The opaque terms of a formula, with 1 if it is likelier to hold when they are larger and -1 if when smaller.

    A guess: factors are taken to be positive.
    """
    op = term.op
    if op in ("forall", "exists"):
        return set()
    if op in ("apply", "sum") or op in BINDERS:
        return {(term.plain, sign)}
    if op in ("ge", "gt", "sub", "div"):
        signs = [[sign], [-sign]]
    elif op in ("le", "lt", "implies"):
        signs = [[-sign], [sign]]
    elif op in ("neg", "not"):
        signs = [[-sign]]
    else:
        signs = [[sign] if op in _INCREASING else [1, -1]] * len(term.args)
    pairs = zip(term.args, signs, strict=True)
    return {
        found for arg, ways in pairs if not is_scalar(arg) or atoms(arg) for way in ways for found in leanings(arg, way)
    }

"""Proofs as JSON: tables of atoms and polynomials, then of steps. An entry refers only to earlier ones."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from ..errors import Rejected, require
from ..operators import ATOMS
from .polynomials import MAX_BITS, OTHER_ATOMS, Atom, Poly, atom, from_powers, ratio, total
from .proofs import MAX_WORK, Step
from .rules import RULES
from .work import limited_afresh

_ARITIES = {op: row.arity for op, row in ATOMS.items()} | OTHER_ATOMS
_DATA = {"var": tuple[str, bool], "lgamma": int, "sum": Atom, "opaque": tuple[str, str]}  # other atoms hold None


def encode_proof(proof: Step) -> Any:
    table: list[Any] = []
    places: dict[object, int] = {}

    def write(x: Any) -> Any:
        if isinstance(x, tuple | list):
            return [write(part) for part in x]
        if isinstance(x, int | Fraction) and (x.denominator > 1 or x.numerator.bit_length() > 53):
            return f"{x.numerator:x}/{x.denominator:x}"  # in hexadecimal, which is read in linear time
        if not isinstance(x, Step | Atom | Poly):
            return x
        if x not in places:
            if isinstance(x, Poly):
                entry = write(["poly", [(c, *m.powers) for m, c in x.items()]])
            else:
                entry = write((x.op, x.args, x.data) if isinstance(x, Atom) else (x.rule, x.args, x.children))
            places[x] = len(table)
            table.append(entry)
        return places[x]

    write(proof)
    return table


@cache
def _fields(owner: Any) -> tuple[Any, ...]:
    return tuple(kind for name, kind in get_type_hints(owner).items() if name not in ("s", "return"))


@cache
def _parts(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(kind), get_args(kind) or _fields(kind)


@limited_afresh(MAX_WORK)
def decode_proof(entries: Any) -> Step:
    """Reads each value at the type that its rule declares, so that a rule never meets anything else."""
    table: list[Step | Atom | Poly] = []

    def read(x: Any, kind: Any) -> Any:
        if kind in (Step, Atom, Poly):
            require(type(x) is int and 0 <= x < len(table) and type(table[x]) is kind, "a reference is wrong")
            return table[x]
        if kind is Fraction:
            n, d = [int(part, 16) for part in x.split("/")] if isinstance(x, str) else (read(x, int), 1)
            require(d > 0 and max(n.bit_length(), d.bit_length()) <= MAX_BITS, "a number is out of range")
            return ratio(n, d)
        if kind in (None, int, bool, str):
            require(x is None if kind is None else type(x) is kind, "a value is of the wrong type")
            return x
        origin, kinds = _parts(kind)
        if origin is None:  # a named tuple
            return kind(*each(x, kinds))
        if origin is tuple:
            return each(x, kinds[:1] * len(x) if kinds[-1] is ... else kinds)
        return None if x is None else read(x, kinds[0])  # an optional value

    def each(values: Any, kinds: tuple[Any, ...]) -> tuple[Any, ...]:
        require(type(values) is list, "a list is missing")
        return tuple(read(value, kind) for value, kind in zip(values, kinds, strict=True))

    def term(coefficient: Any, *powers: Any) -> Poly:
        monomial = from_powers([(read(a, Atom), read(e, Fraction)) for a, e in powers])
        factor: Fraction = read(coefficient, Fraction)
        return monomial * factor

    try:
        for name, *parts in entries:
            if name == "poly":
                (terms,) = parts
                table.append(total(term(*entry) for entry in terms))
            elif name in _ARITIES:
                args, data = each(parts, (tuple[Poly, ...], _DATA.get(name)))
                require(_ARITIES[name] in (None, len(args)), "an atom has the wrong number of arguments")
                table.append(atom(name, args, data))
            else:
                args, children = parts
                kinds = () if name == "claim" else _fields(RULES[name])
                table.append(Step(name, each(args, kinds), read(children, tuple[Step | None, ...])))
        proof: Step = read(len(table) - 1, Step)
    except (TypeError, ValueError, KeyError, IndexError):
        raise Rejected("the proof is malformed") from None
    return proof

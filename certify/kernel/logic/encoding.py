"""Terms and proofs as JSON. Each is a row of a table and refers to earlier rows, so shared parts are written once.

Decoding a proof applies its rules, so whatever is decoded has been checked.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from flint import fmpq, fmpz

from ..errors import Rejected, require
from ..models import Model
from ..scalar import Step, decode_proof, encode_proof
from ..terms import BINDERS, Sort, Term, make, number
from . import analysis  # noqa: F401 (importing it adds its rules to RULES)
from .rules import RULES, Fact
from .statement import Constant, Line, Statement
from .theorem import Development, Point

_NUMBER = re.compile(r"(-?[0-9]{1,100000})(?:/([1-9][0-9]{0,99999}))?")
T = TypeVar("T")


@cache
def _kinds(rule: str) -> tuple[Any, ...]:
    """The types of a rule's arguments."""
    return tuple(kind for name, kind in get_type_hints(RULES[rule]).items() if name != "return")


def _encode_sort(sort: Sort) -> Any:
    return [sort.name, *map(_encode_sort, sort.args)] if sort.args else sort.name


def _decode_sort(value: Any) -> Sort:
    name, *args = [value] if isinstance(value, str) else typed(value, list)
    require(name != "->" or len(args) == 2, "a sort of functions has a source and a target")
    return Sort(typed(name, str), tuple(map(_decode_sort, args)))


def typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise Rejected(f"the certificate is malformed: expected {kind.__name__}, found {type(value).__name__}")
    return value


def row(table: Sequence[T], index: Any) -> T:
    require(0 <= typed(index, int) < len(table), "the certificate refers to a row that is not an earlier one")
    return table[int(index)]


class Encoder:
    def __init__(self) -> None:
        self.term_rows: list[Any] = []
        self.fact_rows: list[Any] = []
        self.index: dict[Term | Fact, int] = {}

    def term(self, term: Term) -> int:
        if term not in self.index:
            data = [] if term.data is None or term.op == "num" else [term.data[0], _encode_sort(term.data[1])]
            encoded = str(term.data) if term.op == "num" else [term.op, *data, *map(self.term, term.args)]
            self.index[term] = len(self.term_rows)
            self.term_rows.append(encoded)
        return self.index[term]

    def terms(self, terms: Iterable[Term]) -> list[int]:
        return list(map(self.term, terms))

    def values(self, values: Mapping[Term, Term]) -> list[list[int]]:
        return [self.terms(pair) for pair in sorted(values.items(), key=lambda pair: pair[0].data)]

    def fact(self, fact: Fact) -> int:
        pending = [fact]  # a proof can be far deeper than the interpreter's stack
        while pending:
            top = pending.pop()
            missing = [premise for premise in top.premises if premise not in self.index]
            if missing:
                pending += [top, *reversed(missing)]
            elif top not in self.index:
                self.index[top] = len(self.fact_rows)
                self.fact_rows.append([top.rule, *map(self.argument, _kinds(top.rule), top.arguments)])
        return self.index[fact]

    def argument(self, kind: Any, value: Any) -> Any:
        if get_origin(kind) is Sequence:
            return [self.argument(get_args(kind)[0], item) for item in value]
        if kind == Mapping[str, Sort]:
            return {name: _encode_sort(value[name]) for name in sorted(value)}
        writers: dict[Any, Callable[[Any], Any]] = {Fact: self.fact, Term: self.term, Step: encode_proof, int: int}
        return writers[kind](value)

    def model(self, model: Model) -> list[Any]:
        tables = [
            [self.term(var), [[list(key), self.terms(model.tables[var][key])] for key in sorted(model.tables[var])]]
            for var in sorted(model.tables, key=lambda var: var.data)
        ]
        return [model.dimension, model.outcomes, *model.window, tables, self.values(model.definitions)]

    def evidence(self, evidence: Fact | Point | None) -> Any:
        if isinstance(evidence, Point):
            point = [self.values(evidence.values), [self.fact(fact) for fact in evidence.facts]]
            return [*point, self.model(evidence.model)] if evidence.model else point
        return evidence and self.fact(evidence)


class Decoder:
    def __init__(self, term_rows: Any, fact_rows: Any) -> None:
        self.term_table: list[Term] = []
        self.fact_table: list[Fact] = []
        for encoded in typed(term_rows, list):
            self.term_table.append(self.new_term(encoded))
        for position, (name, *arguments) in enumerate(typed(fact_rows, list)):
            require(name in RULES and len(arguments) == len(_kinds(name)), f"step {position} names no rule")
            try:
                self.fact_table.append(RULES[name](*map(self.argument, _kinds(name), arguments)))
            except Rejected as why:
                raise type(why)(f"step {position} (rule {name}): {why}") from why

    def new_term(self, encoded: Any) -> Term:
        if isinstance(encoded, str) and (found := _NUMBER.fullmatch(encoded)):
            return number(fmpq(fmpz(found[1]), fmpz(found[2] or 1)))
        op, *rest = typed(encoded, list)
        if op not in BINDERS and op not in ("var", "symbol", "bound"):
            return make(op, *self.terms(rest))
        return make(
            op, *self.terms(rest[2:]), data=(typed(rest[0], int if op == "bound" else str), _decode_sort(rest[1]))
        )

    def term(self, index: Any) -> Term:
        return row(self.term_table, index)

    def terms(self, indices: Any) -> tuple[Term, ...]:
        return tuple(map(self.term, typed(indices, list)))

    def fact(self, index: Any) -> Fact:
        return row(self.fact_table, index)

    def values(self, pairs: Any) -> dict[Term, Term]:
        return {self.term(var): self.term(value) for var, value in typed(pairs, list)}

    def argument(self, kind: Any, value: Any) -> Any:
        if get_origin(kind) is Sequence:
            return tuple(self.argument(get_args(kind)[0], item) for item in typed(value, list))
        if kind == Mapping[str, Sort]:
            return {name: _decode_sort(sort) for name, sort in typed(value, dict).items()}
        if kind is int:
            return typed(value, int)
        readers: dict[Any, Callable[[Any], Any]] = {Fact: self.fact, Term: self.term, Step: decode_proof}
        return readers[kind](value)

    def point(self, encoded: Any) -> Point:
        values, facts, *rest = typed(encoded, list)
        require(len(rest) <= 1, "a point has at most one model")
        model = self.model(rest[0]) if rest else None
        return Point(self.values(values), tuple(map(self.fact, typed(facts, list))), model)

    def model(self, encoded: Any) -> Model:
        *sizes, tables, definitions = typed(encoded, list)
        dimension, outcomes, low, high = (typed(size, int) for size in sizes)
        decoded = {
            self.term(var): {tuple(typed(k, int) for k in key): self.terms(row) for key, row in typed(rows, list)}
            for var, rows in typed(tables, list)
        }
        return Model(dimension, outcomes, (low, high), decoded, self.values(definitions))

    def evidence(self, encoded: Any) -> Fact | Point | None:
        return None if encoded is None else self.point(encoded) if isinstance(encoded, list) else self.fact(encoded)


def encode_development(development: Development) -> dict[str, Any]:
    title, variables, constants, lines = development.statement
    out = Encoder()
    return {
        "title": title,
        "variables": out.terms(variables),
        "constants": [
            [out.term(c.variable), c.value and out.term(c.value), out.terms(c.parameters), c.derived] for c in constants
        ],
        "lines": [
            [line.kind, out.term(line.formula), out.terms(line.local), line.label, line.source] for line in lines
        ],
        "evidence": list(map(out.evidence, development.evidence)),
        "example": out.evidence(development.example),
        "contradiction": out.evidence(development.contradiction),
        **({"defined": list(map(out.evidence, development.definitions))} if development.definitions else {}),
        "terms": out.term_rows,
        "steps": out.fact_rows,
    }


def decode_development(encoded: Mapping[str, Any]) -> Development:
    table = Decoder(encoded["terms"], encoded["steps"])
    constants = tuple(
        Constant(table.term(var), table.term(value), table.terms(parameters), typed(derived, bool))
        for var, value, parameters, derived in typed(encoded["constants"], list)
    )
    lines = tuple(
        Line(typed(kind, str), table.term(formula), table.terms(local), typed(label, str), typed(source, str))
        for kind, formula, local, label, source in typed(encoded["lines"], list)
    )
    return Development(
        Statement(typed(encoded["title"], str), table.terms(encoded["variables"]), constants, lines),
        tuple(map(table.evidence, typed(encoded["evidence"], list))),
        None if encoded["example"] is None else table.point(encoded["example"]),
        None if encoded["contradiction"] is None else table.fact(encoded["contradiction"]),
        tuple(None if index is None else table.fact(index) for index in typed(encoded.get("defined", []), list)),
    )

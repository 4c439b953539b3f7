"""A verified statement as its author would write it: with the file's `let` names, and with E[X] for a mean.

A certificate may list abbreviations, which the kernel ignores and nothing here trusts. Each is printed with its
definition, and stands only for terms that it expands to.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from ..kernel.certificate import Verified
from ..kernel.describing import standing_alone, with_positive_parts
from ..kernel.errors import Rejected
from ..kernel.logic.encoding import Decoder, Encoder
from ..kernel.logic.functions import applied, instance
from ..kernel.printing import is_name, show
from ..kernel.terms import BINDERS, Term, arguments_at, arrow, body_at, make, subterms, variable
from ..language.meanings import Abbreviation, binder
from ..language.modules import bundled_library, library_modules
from ..language.notation import CALLED, FUNCTIONS
from ..language.presentation import has_one_setting, readable

KEY = "abbreviations"
MAX_ABBREVIATIONS, MAX_SUBTERMS = 50, 5_000  # beyond these, a statement stays as the kernel prints it
_PRINTED_NAMES = frozenset({"e", "pi", "true", "false", "infinity", "minus_infinity", "Var", "Cov", "I", "grad"})


class Definition(NamedTuple):
    name: str
    parameters: tuple[Term, ...]
    body: Term
    keyword: str = "let"

    def call(self, arguments: Iterable[Term]) -> Term:
        sort = self.body.sort
        for parameter in reversed(self.parameters):
            sort = arrow(parameter.sort, sort)
        return applied(variable(self.name, sort), *arguments)


def encoded(values: Mapping[Term, Term]) -> dict[str, Any]:
    """What a certificate holds of these `let` names."""
    table = Encoder()
    names = {name.name: table.term(value) for name, value in values.items()}
    return {KEY: {"names": names, "terms": table.term_rows}} if names else {}


def _definition(name: str, value: Term) -> Definition:
    parameters: list[Term] = []
    while value.op == "fun":
        letter = value.name if is_name(value.name) else "x"
        while letter in {var.name for var in (*value.free, *parameters)}:
            letter += "'"
        parameters.append(variable(letter, value.data[1]))
        value = body_at(value, parameters[-1])
    return Definition(name, tuple(parameters), value)


def _listed(text: str, names: Sequence[Term]) -> list[Definition]:
    """The certificate's own. A list that is malformed counts as none."""
    listed = json.loads(text).get(KEY) if f'"{KEY}"' in text else None
    with suppress(Rejected, LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        if listed and len(listed["names"]) <= MAX_ABBREVIATIONS and len(listed["terms"]) <= MAX_SUBTERMS:
            table = Decoder(listed["terms"], [])
            values = {name: table.term(index) for name, index in listed["names"].items()}
            return [_definition(name, t) for name, t in values.items() if t.free <= set(names) and not t.loose]
    return []


@cache
def _of_the_library() -> list[Definition]:
    """Those with a binder. The others are as easy to read in full."""
    found = {name: meaning for module in library_modules() for name, meaning in module.exports.names.items()}
    definitions = []
    for name, meaning in found.items():
        if isinstance(meaning, Abbreviation) and any(part.op in BINDERS for part in subterms(meaning.body)):
            named = {var: variable(var.name.partition("#")[0], var.sort) for var in meaning.parameters}
            definitions.append(Definition(name, tuple(named.values()), instance(meaning.body, named), "define"))
    return definitions


def _matches(pattern: Term, term: Term, parameters: Sequence[Term], values: dict[Term, Term]) -> bool:
    """It only proposes values: the caller puts them in, and compares."""
    if pattern in parameters:
        return not term.loose and values.setdefault(pattern, term).plain is term.plain
    if pattern.free.isdisjoint(parameters):
        return pattern.plain is term.plain
    if pattern.op != term.op or len(pattern.args) != len(term.args):
        return False
    return all(_matches(*pair, parameters, values) for pair in zip(pattern.args, term.args, strict=True))


class _Folder:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.definitions = sorted(definitions, key=lambda each: -each.body.depth)  # the largest part is named first
        self.used: set[str] = set()

    def folded(self, term: Term, start: int = 0) -> Term:
        """With the definitions from `start` on, so that none is given in terms of itself."""
        for definition in self.definitions[start:]:
            values: dict[Term, Term] = {}
            name, parameters, body, _ = definition
            if _matches(body, term, parameters, values) and len(values) == len(parameters):
                with suppress(Rejected):
                    if instance(body, values).plain is term.plain:
                        call = definition.call(self.folded(values[parameter], start) for parameter in parameters)
                        self.used.add(name)
                        return call
        if term.op in BINDERS:
            var = variable(f"{term.name}#folded {term.depth}", term.data[1])
            return binder(term.op, var, *(self.folded(part, start) for part in arguments_at(term, var)))
        return make(term.op, *(self.folded(part, start) for part in term.args), data=term.data)

    def lines(self, names: Sequence[Term]) -> list[str]:
        """The definitions that were used, each after those that it uses."""
        lines = []
        for at, definition in enumerate(self.definitions):
            if definition.name in self.used:
                body = with_positive_parts(self.folded(definition.body, at + 1))
                known = [*names, *definition.parameters]
                head = show(definition.call(definition.parameters), known)
                lines.append(f"{definition.keyword} {head} = {show(body, known)}")
        return lines[::-1]


def _size(term: Term, sizes: dict[Term, int]) -> int:
    """As a tree, which shared subterms can make exponentially large."""
    if term not in sizes:
        sizes[term] = 1 + sum(_size(part, sizes) for part in term.args)
    return sizes[term]


def _abbreviated(found: Verified, text: str) -> list[str]:
    assert found.judgement is not None
    _, variables, constants, lines = found.judgement.statement
    names = [*variables, *(constant.variable for constant in constants)]
    stated = [line for line in lines if line.kind in ("assume", "cite", "conclude")]
    formulas = [standing_alone(line, names) for line in stated]
    has_symbols = any(part.op == "symbol" for part in subterms(*formulas))
    taken = {*_PRINTED_NAMES, *FUNCTIONS, *CALLED, *(var.name for var in names)}
    taken |= {symbol.name for symbol in bundled_library().symbols} if has_symbols else set()
    usable: dict[str, Definition] = {}
    sizes: dict[Term, int] = {}
    for definition in (*_listed(text, names), *(_of_the_library() if has_symbols else ())):
        if is_name(definition.name) and definition.name not in taken and 2 < _size(definition.body, sizes) < 500:
            usable.setdefault(definition.name, definition)
    if not (stated and (usable or has_symbols)) or any(_size(formula, sizes) > MAX_SUBTERMS for formula in formulas):
        return []
    folder, shown = _Folder(usable.values()), list(found.statement)
    folded = [with_positive_parts(folder.folded(formula)) for formula in formulas]
    may_hide = has_one_setting(formulas)
    context, places = [*names, *folded], [0]
    for line, formula, short in zip(stated, formulas, folded, strict=True):
        head = f"{line.kind} {line.label}: " if line.label else f"{line.kind} "
        old = head + show(with_positive_parts(formula), names)
        at = next((at for at in range(places[-1], len(shown)) if shown[at].startswith(old)), None)
        if at is None:
            return []
        shown[at] = head + (readable(short, context) if may_hide else show(short, names)) + shown[at].removeprefix(old)
        places.append(at + 1)
    first = places[1] - 1
    return [*shown[:first], *folder.lines(names), *shown[first:]]


def abbreviated(found: Verified, text: str) -> tuple[str, ...]:
    """The statement of the certificate with this text. Nothing, if that is just what the kernel prints."""
    with suppress(Rejected, RecursionError):
        lines = tuple(_abbreviated(found, text))
        return () if lines == found.statement else lines
    return ()

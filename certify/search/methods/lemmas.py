"""The library's lemmas by name, as facts on the spaces of their arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from ...kernel.logic import rules
from ...kernel.logic.functions import applied, at_spaces, match_sort
from ...kernel.logic.rules import Fact
from ...kernel.terms import Sort, Term, fits
from ...language.modules import Lemma, library_modules


@cache
def _lemmas() -> dict[str, Lemma]:
    return {lemma.name: lemma for module in library_modules() for lemma in module.lemmas}


@cache
def _symbols() -> dict[str, list[Term]]:
    found: dict[str, dict[Term, None]] = {}
    for module in library_modules():
        for name, symbols in module.exports.symbols.items():
            found.setdefault(name, {}).update(dict.fromkeys(symbols))
    return {name: list(symbols) for name, symbols in found.items()}


def _learn_spaces(wanted: Sort, given: Sort, spaces: dict[str, Sort]) -> None:
    """Read the spaces off an argument's sort, in which an integer may stand where a real is wanted."""
    if wanted.name == given.name == "->":
        for inner_wanted, inner_given in zip(wanted.args, given.args, strict=True):
            _learn_spaces(inner_wanted, inner_given, spaces)
    else:
        match_sort(wanted, given, spaces)


@lru_cache(maxsize=1 << 12)
def _on_spaces(name: str, spaces: tuple[tuple[str, Sort], ...]) -> Fact:
    return rules.lemma(_lemmas()[name].formula, dict(spaces))


def statement(name: str, spaces: Mapping[str, Sort] | None = None) -> Fact:
    """The lemma with all its variables still general, as rewriting needs it."""
    return _on_spaces(name, tuple(sorted((spaces or {}).items())))


def statement_for(name: str, values: Sequence[Term]) -> Fact:
    """The lemma on the spaces that these values for its variables call for."""
    formula, spaces = _lemmas()[name].formula, dict[str, Sort]()
    for value in values:
        while formula.op == "implies":
            formula = formula.args[1]
        _learn_spaces(formula.data[1], value.sort, spaces)
        formula = formula.args[0]
    return statement(name, spaces)


@lru_cache(maxsize=1 << 12)
def _symbol_for(name: str, sorts: tuple[Sort, ...]) -> Term:
    for symbol in _symbols()[name]:
        spaces, wanted = dict[str, Sort](), symbol.sort
        for sort in sorts:
            _learn_spaces(wanted.args[0], sort, spaces)
            wanted = wanted.args[1]
        symbol = at_spaces(symbol, spaces)
        wanted = symbol.sort
        for sort in sorts:
            if not fits(sort, wanted.args[0]):
                break
            wanted = wanted.args[1]
        else:
            return symbol
    raise KeyError(f"the library has no {name} for these sorts")


def call(name: str, *args: Term) -> Term:
    """A symbol of the library applied to its arguments, such as `call("mean", P, f)` or `call("+", u, v)`."""
    return applied(_symbol_for(name, tuple(arg.sort for arg in args)), *args)


def zero(sort: Sort) -> Term:
    """The zero vector or matrix."""
    return next(symbol for symbol in _symbols()["zero"] if symbol.sort == sort)

"""A model as text that a person can check by hand."""

from __future__ import annotations

from collections.abc import Sequence

from ..printing import show
from ..sorts import BOOL, INTEGER, MAT, VEC, Sort
from ..terms import Term, body_at, variable
from .folding import ZERO
from .model import Model, is_finite, signature


def _bracketed(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _coordinate(term: Term, names: Sequence[str]) -> str:
    for name in names[: len(signature(term.sort)[0])]:
        term = body_at(term, variable(name))
    return show(term)


def _value(model: Model, sort: Sort, row: Sequence[Term], names: Sequence[str]) -> str:
    texts, n = [_coordinate(term, names) for term in row], model.dimension
    if sort == MAT:
        return _bracketed([_bracketed(texts[n * i : n * (i + 1)]) for i in range(n)])
    if sort == BOOL:
        return {"0": "false", "1": "true"}.get(texts[0], f"{texts[0]} > 0")
    return f"outcome {texts[0]}" if is_finite(sort) else _bracketed(texts)


def _index(model: Model, name: str, k: int) -> str:
    low, high = model.window
    return name if low == high else f"{name} <= {k}" if k == low else f"{name} >= {k}" if k == high else str(k)


def _table(model: Model, var: Term) -> list[tuple[str, str]]:
    """An entry for each row. The rows that differ only in a last outcome are listed together, by outcome."""
    table, (sources, target) = model.tables[var], signature(var.sort)
    by_outcome = bool(sources) and is_finite(sources[-1])
    sources = sources[: len(sources) - by_outcome]
    letters = [("t" if sort == INTEGER else "z") + "'" * place for place, sort in enumerate(sources)]
    names = []
    for letter, sort in zip(letters, sources, strict=True):
        width = 0 if is_finite(sort) else model.width(sort)
        names += [f"{letter}_{i + 1}" for i in range(width)] if sort in (VEC, MAT) and width > 1 else [letter] * width
    entries, zeros = [], (ZERO,) * model.width(target)
    for key in sorted({key[: len(key) - by_outcome] for key in table}) or ([] if sources else [()]):
        indices, arguments = iter(key), []
        for letter, sort in zip(letters, sources, strict=True):
            if is_finite(sort):
                arguments.append(f"outcome {next(indices)}")
            else:
                arguments.append(_index(model, letter, next(indices)) if sort == INTEGER else letter)
        keys = [(*key, w) for w in range(model.outcomes)] if by_outcome else [key]
        values = [_value(model, target, table.get(full, zeros), names) for full in keys]
        text = values[0] if len(set(values)) == 1 else f"{_bracketed(values)} by outcome"
        entries.append((f"{var.name}({', '.join(arguments)})" if arguments else var.name, text))
    keys_of = [len(range(model.window[0], model.window[1] + 1)) if s == INTEGER else 1 for s in sources]
    if len(entries) < max(keys_of, default=1) and target.name != "law":
        entries.append((f"{var.name} elsewhere" if entries else var.name, "0"))
    return entries


def describe_model(model: Model) -> list[tuple[str, str]]:
    """Each name, or each of its uses, with its value."""
    entries = [entry for var in sorted(model.tables, key=lambda var: var.data) for entry in _table(model, var)]
    return entries + [(var.name, show(term)) for var, term in model.definitions.items()]

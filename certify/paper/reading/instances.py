"""A general fact at the indices and points that a link speaks of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice, product

from .expressions import Expr, Symbol, free_letters, occurrences, offset, shifted, substituted
from .facts import Fact

MAX_INSTANCES = 4
ANY = Expr("symbol", Symbol("#any"))  # stands in a target for a letter that a sum binds


def _match(pattern: Expr, target: Expr, general: Sequence[Expr], values: dict[Expr, Expr]) -> bool:
    base, shift = offset(pattern)
    if base is not None and base in general:
        value = shifted(target, -shift) if shift else target
        return values.setdefault(base, value) == value
    if (pattern.value, len(pattern.parts)) != (target.value, len(target.parts)):
        return False
    is_same_kind = pattern.kind == target.kind or {pattern.kind, target.kind} == {"symbol", "gradient"}
    return is_same_kind and all(_match(p, t, general, values) for p, t in zip(pattern.parts, target.parts, strict=True))


def instances(fact: Fact, targets: Iterable[Expr]) -> list[Fact]:
    """The fact at those values of its letters at which it speaks of most of the targets."""
    targets = list(targets)
    patterns = [p for p in occurrences(fact.body) if p.parts and not free_letters(p).isdisjoint(fact.general)]
    choices: dict[Expr, dict[Expr, None]] = {letter: {} for letter in fact.general}
    heads = {pattern.value for pattern in patterns}
    for pattern, target in product(patterns, [target for target in targets if target.value in heads]):
        values: dict[Expr, Expr] = {}
        if pattern.value == target.value and _match(pattern, target, fact.general, values):
            for letter, value in values.items():
                choices[letter][ANY if ANY in free_letters(value) else value] = None
    matched = [letter for letter in fact.general if choices[letter]]
    wanted, found = set(targets), []
    for combination in islice(product(*(choices[letter] for letter in matched)), 30) if matched else ():
        values = dict(zip(matched, combination, strict=True))
        instance = fact.at({letter: value for letter, value in values.items() if value != ANY})
        compound = [part for part in occurrences(substituted(fact.body, values)) if part.parts]
        hits = sum(part in wanted for part in compound)
        is_before_start = any(p.kind == "number" and p.value[0] < 0 for part in compound for p in part.parts)
        if hits and not is_before_start and (len(matched) < 2 or len(set(combination)) > 1 or ANY in combination):
            is_unfolded = fact.defined is not None and substituted(fact.defined, values) in wanted
            found.append((hits / len(compound) + is_unfolded, instance))
    found.sort(key=lambda pair: -pair[0])
    best = [instance for score, instance in found[:MAX_INSTANCES] if score >= 0.7 * found[0][0]]
    return best + [instance for _, instance in found if instance.general and instance not in best][:1]

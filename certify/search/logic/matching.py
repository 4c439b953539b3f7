"""Finding values for a general fact's variables, by matching its terms with those at hand.

Matching only suggests values, so it can afford to be lenient: numbers that differ cost points and are left to the
scalar prover, which may show them equal.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.logic.functions import at_spaces, match_sort, reduced, shifted, sort_at, spine
from ...kernel.operators import bound_arguments
from ...kernel.terms import BINDERS, RELATIONS, SCALARS, Sort, Term, fits, make, rewrite, substitute, variable

_MIRRORS = {"ge": "le", "gt": "lt"}


def unknown(position: int, sort: Sort) -> Term:
    """A variable whose value is to be found. No text can spell it."""
    return variable(f"?{position}", sort)


def is_unknown(term: Term) -> bool:
    return term.op == "var" and term.data[0][0] == "?"


def unknown_names(term: Term) -> set[str]:
    return {var.name for var in term.free if is_unknown(var)}


class Guess(NamedTuple):
    values: Mapping[str, Term] = {}
    spaces: Mapping[str, Sort] = {}
    score: int = 0

    def put(self, pattern: Term) -> Term:
        """The pattern with the values found so far."""
        pattern = at_spaces(pattern, self.spaces)
        return reduced(substitute(pattern, {v: self.values[v.name] for v in pattern.free if v.name in self.values}))


class _Match:
    def __init__(self, guess: Guess, lenient: bool) -> None:
        self.values, self.spaces = dict(guess.values), dict(guess.spaces)
        self.score, self.lenient = 0, lenient

    def bind(self, var: Term, value: Term) -> bool:
        pattern, found = var.sort, value.sort
        while pattern.name == found.name == "->":
            match_sort(pattern.args[0], found.args[0], self.spaces)
            pattern, found = pattern.args[1], found.args[1]
        match_sort(pattern, found, self.spaces)
        if value.loose or value.quantified or not fits(value.sort, sort_at(var.sort, self.spaces)):
            return False
        self.values[var.name] = value
        return True

    def term(self, pattern: Term, term: Term, depth: int) -> bool:
        """Match under `depth` binders. An index of the pattern that reaches beyond them matches anything."""
        if self.exactly(pattern, term, depth):
            return True
        self.score -= 3
        return self.lenient and pattern.sort in SCALARS and term.sort in SCALARS and not (depth and term.loose)

    def exactly(self, pattern: Term, term: Term, depth: int) -> bool:
        op = pattern.op
        if pattern.plain is term.plain:
            self.score += 2 * bool(pattern.args) + 1
            return True
        if op == "bound":
            return pattern.data[0] >= depth or (term.op == "bound" and term.data[0] == pattern.data[0])
        function, args = spine(pattern)
        if is_unknown(function):
            return self.flexible(pattern, function, args, term, depth)
        if op == "symbol":
            self.score += 3
            return term.op == op and term.name == pattern.name and match_sort(pattern.sort, term.sort, self.spaces)
        if op == "fun" and term.op != "fun" and term.sort.name == "->":
            index = make("bound", data=(0, term.sort.args[0]))
            return self.term(pattern.args[0], make("apply", shifted(term, 1), index), depth + 1)
        if op in RELATIONS and term.op in RELATIONS:
            return self.relation(pattern, term, depth)
        if op != term.op or not pattern.args:
            return self.offset(pattern, term)
        if op in BINDERS and not match_sort(pattern.data[1], term.data[1], self.spaces) and op != "fun":
            return False
        self.score += op != "apply"
        pairs = enumerate(zip(pattern.args, term.args, strict=True))
        return all(self.term(p, t, depth + (i < bound_arguments(op))) for i, (p, t) in pairs)

    def relation(self, pattern: Term, term: Term, depth: int) -> bool:
        first, second = (_MIRRORS.get(t.op, t.op) for t in (pattern, term))
        if first != second and (depth or "ne" in (first, second) or not self.lenient):
            return False
        sides = [t.args[::-1] if t.op in _MIRRORS else t.args for t in (pattern, term)]
        self.score += first == second
        return all(self.term(p, t, depth) for p, t in zip(*sides, strict=True))

    def offset(self, pattern: Term, term: Term) -> bool:
        """`n + 1` matches t with n = t - 1."""
        if pattern.op not in ("add", "sub") or pattern.args[1].op != "num" or term.sort not in SCALARS:
            return False
        var, amount = pattern.args
        if not is_unknown(var) or var.name in self.values:
            return False
        shift = amount.data if pattern.op == "sub" else -amount.data
        if term.op == "num":
            return self.bind(var, make("num", data=term.data + shift))
        self.score -= 1
        return self.bind(var, make("sub" if pattern.op == "add" else "add", term, amount))

    def flexible(self, pattern: Term, function: Term, args: Sequence[Term], term: Term, depth: int) -> bool:
        """The pattern is an unknown, perhaps applied."""
        if function.name in self.values:
            known = Guess(self.values, self.spaces).put(pattern) if args else self.values[function.name]
            return self.exactly(known, term, depth)
        if not args:
            return self.bind(function, term)
        indices = [arg.data[0] for arg in args if arg.op == "bound"]
        if len(set(indices)) == len(args):
            return self.abstract(function, args, term)
        if term.op == "apply" and self.exactly(pattern.args[0], term.args[0], depth):
            return self.term(pattern.args[1], term.args[1], depth)
        return self.lenient  # another pattern may yet give the function

    def abstract(self, function: Term, args: Sequence[Term], term: Term) -> bool:
        places = {arg.data[0]: len(args) - 1 - i for i, arg in enumerate(args)}
        sorts = dict(term.loose)
        if term.quantified or not sorts.keys() <= places.keys():
            return False

        def renumber(t: Term, binders: int) -> Term | None:
            if all(i < binders for i, _ in t.loose):
                return t
            return make("bound", data=(places[t.data[0] - binders] + binders, t.sort)) if t.op == "bound" else None

        value = rewrite(term, renumber)
        for arg in reversed(args):
            value = make("fun", value, data=("x", sorts.get(arg.data[0]) or sort_at(arg.sort, self.spaces)))
        return self.bind(function, reduced(value))


def match(pattern: Term, term: Term, guess: Guess, lenient: bool = True) -> Guess | None:
    """The guess, extended so that the pattern resembles the term. Its score is that of this match alone."""
    attempt = _Match(guess, lenient)
    try:
        return Guess(attempt.values, attempt.spaces, attempt.score) if attempt.exactly(pattern, term, 0) else None
    except Rejected:  # a value of the wrong sort
        return None


class Clue(NamedTuple):
    """A pattern with the terms that it might be. Each of those has a bonus for being near the goal."""

    pattern: Term
    targets: Sequence[tuple[Term, int]]
    needed: bool = False


def guesses(clues: Iterable[Clue], start: Guess, width: int, lenient: bool = True) -> list[Guess]:
    """The best `width` ways to use the clues, best first."""
    beam = [start]
    for pattern, targets, needed in clues:
        found: dict[frozenset[tuple[str, Term]], Guess] = {}
        for guess in beam:
            options = [] if needed else [guess]
            for term, bonus in targets:
                if (extended := match(pattern, term, guess, lenient)) and (needed or extended.score + bonus > 0):
                    options.append(extended._replace(score=guess.score + extended.score + bonus))
            for option in options:
                key = frozenset((name, value.plain) for name, value in option.values.items())
                if key not in found or found[key].score < option.score:
                    found[key] = option
        ranked = sorted(found.values(), key=lambda guess: -guess.score)
        beam = ranked[:width] + [guess for guess in ranked[width:] if guess.values == start.values][:1]
    return beam

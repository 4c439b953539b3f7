"""The kernel's own printing, so that a reader sees the statement that was checked and not the one that was typed.

Reading the text gives the term back, up to the names of bound variables and with `-(2)` and `1/(2)` as single numbers.
A built-in or a library symbol whose name a variable has taken is printed with `@`, as in `@e`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from unicodedata import is_normalized

from flint import fmpq

from .logic.functions import spine
from .operators import BINDERS
from .terms import INTEGER, REAL, RELATIONS, Sort, Term, arguments_at, subterms, variable

MAX_LENGTH = 200_000  # shared subterms can make a small term print exponentially long
BINDER, IMPLIES, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(11)
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=", "ne": "!="}
_INFIX = {  # the sign, how tightly it binds, and how tightly its left and right sides must
    "implies": (" => ", IMPLIES, OR, IMPLIES),
    "or": (" or ", OR, OR, AND),
    "and": (" and ", AND, AND, NOT),
    "add": (" + ", SUM, SUM, PRODUCT),
    "sub": (" - ", SUM, SUM, PRODUCT),
    "mul": ("*", PRODUCT, PRODUCT, POWER),
    "div": ("/", PRODUCT, PRODUCT, POWER),
    "pow": ("^", POWER, ATOM, POWER),
} | {op: (f" {sign} ", RELATION, SUM, SUM) for op, sign in _SIGNS.items()}
# Unicode counts as letters some characters that are raised, are fractions or are invisible: eˣ must not be a name.
_RAISED, _FRACTIONS = "ª²³¹º\u02b0-\u02ff\u1d2c-\u1d61\u1d78\u1d9b-\u1dbf\u2070-\u207f", "¼-¾⅐-⅟↉"
_LETTER = rf"[^\W{_RAISED}{_FRACTIONS}\u115f\u1160\u3164\uffa0]"
WORD = rf"(?!\d){_LETTER}(?:{_LETTER}|[\u0300-\u034e\u0350-\u036f])*"
_NAME = re.compile(rf"(?!(?:and|or|not|forall|exists|fun)$){WORD}'*")


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and is_normalized("NFC", text)


def show_sort(sort: Sort) -> str:
    parts = [show_sort(arg) for arg in sort.args]
    if sort.name == "->":
        return f"({parts[0]}) -> {parts[1]}" if sort.args[0].name == "->" else " -> ".join(parts)
    return f"{sort.name}({', '.join(parts)})" if parts else sort.name


def _number(value: fmpq) -> tuple[str, int]:
    """A fraction, unless a decimal is plainly shorter."""
    text, sign = str(value), "-" if value < 0 else ""
    places = value.q.bit_length()
    scaled = abs(value) * fmpq(10) ** places
    if scaled.q == 1 and value != 0:
        whole = str(scaled.p)
        digits = whole.rstrip("0")
        exponent = len(whole) - len(digits) - places
        if exponent > 8 or exponent + len(digits) < -7:
            return f"{sign}{digits}e{exponent}", SIGN if sign else ATOM
        padded = digits.rjust(1 - exponent, "0")
        if exponent < 0 and abs(value.p) > 20 and len(sign + padded) + 1 < len(text):
            return f"{sign}{padded[:exponent]}.{padded[exponent:]}", SIGN if sign else ATOM
    return text, PRODUCT if value.q != 1 else SIGN if sign else ATOM


def _chain_end(term: Term) -> Term | None:
    """The last side of a formula that prints as a chain such as `a < b <= c`."""
    if term.op in RELATIONS:
        return term.args[1]
    if term.op == "and" and term.args[1].op in RELATIONS and _chain_end(term.args[0]) is term.args[1].args[0]:
        return term.args[1].args[1]
    return None


class Printer:
    def __init__(self, hidden: set[str]) -> None:
        self.hidden, self.room = hidden, 500 * MAX_LENGTH
        self.done: dict[Term, tuple[str, int]] = {}

    def text(self, term: Term, binding: int = BINDER) -> str:
        if term not in self.done:
            text, binds = self.parts(term)
            self.room -= len(text)
            self.done[term] = (text if len(text) <= MAX_LENGTH and self.room > 0 else "<too long to print>"), binds
        text, binds = self.done[term]
        return text if binds >= binding else f"({text})"

    def builtin(self, name: str) -> str:
        return f"@{name}" if name in self.hidden else name

    def infix(self, op: str, left: Term, right: Term) -> tuple[str, int]:
        sign, binds, on_left, on_right = _INFIX[op]
        return self.text(left, on_left) + sign + self.text(right, on_right), binds

    def parts(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if op == "num":
            return _number(term.data)
        if op in ("var", "bound"):
            return term.name if op == "var" else f"#{term.name}", ATOM
        if op == "and" and _chain_end(term):
            return f"{self.text(args[0])} {_SIGNS[args[1].op]} {self.text(args[1].args[1], SUM)}", RELATION
        if op in _INFIX:
            return self.infix(op, *args)
        if op in ("neg", "not"):
            return (f"-{self.text(args[0], POWER)}", SIGN) if op == "neg" else (f"not {self.text(args[0], NOT)}", NOT)
        if op == "apply":
            return self.application(*spine(term))
        if op in BINDERS and not term.loose:
            return self.binder(term)
        name = self.builtin(term.name if op == "symbol" else op)
        return f"{name}({', '.join(map(self.text, args))})" if args else name, ATOM

    def application(self, head: Term, args: tuple[Term, ...]) -> tuple[str, int]:
        if head.op == "symbol" and head.name in ("+", "*") and len(args) == 2:
            times, factors = spine(args[1])
            negated = times.op == "symbol" and times.name == "*" and factors[0].op == "num" and factors[0].data == -1
            if head.name == "+" and negated:
                return self.infix("sub", args[0], factors[1])
            return self.infix("add" if head.name == "+" else "mul", *args)
        return f"{self.text(head, ATOM)}({', '.join(map(self.text, args))})", ATOM

    def binder(self, term: Term) -> tuple[str, int]:
        stem, sort = term.name.rstrip("'"), term.data[1]
        name = stem if is_name(stem) else "x"
        used = {t.name if t.op in ("var", "symbol") else t.op for t in subterms(term)}
        while name in used:
            name += "_"
        var = variable(name, sort)
        body, *others = arguments_at(term, var)
        if others:
            usual = INTEGER if BINDERS[term.op].variable == (INTEGER,) else REAL
            declared = name if sort == usual else f"{name} : {show_sort(sort)}"
            return f"{self.builtin(term.op)}({', '.join([self.text(body), declared, *map(self.text, others)])})", ATOM
        if sort == INTEGER and (term.op, body.op) in (("forall", "implies"), ("exists", "and")):
            guard = body.args[0]
            if guard.op == "and" and guard.args[0].op == guard.args[1].op == "le":
                (low, left), (right, high) = guard.args[0].args, guard.args[1].args
                if left is var is right and var not in low.free | high.free:
                    limits = f"{self.text(low, SUM)}..{self.text(high, SUM)}"
                    return f"{term.op} {name} in {limits}: {self.text(body.args[1])}", BINDER
        return f"{term.op} {name} : {show_sort(sort)}: {self.text(body)}", BINDER


def show(term: Term, among: Iterable[Term] = ()) -> str:
    """The term as text, to be read where the variables `among` are declared as well as its own."""
    printer = Printer({var.name for var in (*term.free, *among)})
    for part in subterms(term):  # from the bottom up, so that a long sum needs no deep recursion
        if not part.loose:
            printer.text(part)
    return printer.text(term)

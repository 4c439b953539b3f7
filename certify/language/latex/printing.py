"""Typeset a term as a paper would, with a bracket wherever a reader could group it in two ways."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from flint import fmpq

from ...kernel.logic.functions import filled, shifted, spine
from ...kernel.terms import BINDERS, INTEGER, QUANTIFIERS, REAL, Sort, Term, conjuncts, make, number
from .. import notation
from ..meanings import parameter_sorts
from ..presentation import presented
from .names import literal, typeset

MAX_NODES = 20_000  # shared subterms can make a term exponentially long in print; the rest becomes an ellipsis


class Level(IntEnum):
    """How tightly a piece of text holds together."""

    BINDER = 0
    IMPLIES = 1
    OR = 2
    AND = 3
    NOT = 4
    RELATION = 5
    SUM = 6
    SIGNED = 7  # a product with a minus sign before it
    OPEN = 8  # would take in a factor written after it: a sum sign, or a slash
    PRODUCT = 9
    FRACTION = 10  # and whatever else needs brackets only under an exponent
    ATOM = 11


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM

    def at(self, level: Level) -> str:
        return self.text if self.level >= level else _fenced(self.text)


RELATIONS = {row.op: row.commands.split()[0] for row in notation.RELATIONS.values() if row.op}
_CONSTANTS = {"e": r"\mathrm{e}", "pi": r"\pi", "true": r"\mathrm{true}", "false": r"\mathrm{false}"}
_CONSTANTS |= {"infinity": r"\infty ", "minus_infinity": r"-\infty "}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_SORTS = {"real": r"\mathbb{R}", "integer": r"\mathbb{Z}", "extended": r"[0, \infty]", "end": r"[-\infty, \infty]"}
_LEVELS = {"atom": Level.ATOM, "tightly": Level.FRACTION, "product": Level.PRODUCT, "relation": Level.RELATION}
_NOTATION = {key: Piece(layout.latex, _LEVELS[layout.binds]) for key, layout in notation.LAYOUTS.items()}
_SIDES = {"limit_below": "^{-}", "limit_above": "^{+}"}

# The symbols that take a `fun`, whose variable is `#3` and whose body stands in its place. `E` is the mean of the
# positive part, so it must not look like `mean`.
_BINDING = {
    "Pr": (1, Piece(r"\mathbb{P}_{#3 \sim #1}<(#2)>", Level.FRACTION)),
    "E": (1, Piece(r"\mathbb{E}^{+}_{#3 \sim #1}<[#2]>", Level.FRACTION)),
    "mean": (1, Piece(r"\mathbb{E}_{#3 \sim #1}<[#2]>", Level.FRACTION)),
    "mean_vector": (1, Piece(r"\mathbb{E}_{#3 \sim #1}<[#2]>", Level.FRACTION)),
    "maximum": (0, Piece(r"\max_{1 \le #3 \le #2} @1", Level.SUM)),
    "argmin": (0, Piece(r"\operatorname{argmin}_{1 \le #3 \le #2} @1", Level.SUM)),
}


def typeset_term(term: Term, context: Iterable[Term]) -> str:
    shown = presented(term, context)
    return _Printer(shown).show(shown).text.strip()


def _is_tall(text: str) -> bool:
    return any(command in text for command in (r"\frac", r"\sum", r"\binom", r"\prod", r"\int"))


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    grows = _is_tall(text) or (left == "|" and "|" in text)
    return rf"\left{left}{text}\right{right}" if grows else left + text + right


def _sort(sort: Sort) -> str:
    parts = [f"({_sort(arg)})" if arg.args else _sort(arg) for arg in sort.args]
    if sort.name == "->":
        return r" \to ".join(parts)
    return r"\ ".join([_SORTS.get(sort.name) or literal(sort.name), *parts])


def _continues(chain: list[Term], link: Term) -> bool:
    """Whether `link` goes on from `chain` in one direction, as in a < b = c <= d."""
    ops = {t.op for t in (*chain, link)}
    return (ops <= {"lt", "le", "eq"} or ops <= {"gt", "ge", "eq"}) and chain[-1].args[1].plain is link.args[0].plain


def _derivative(name: str, body: Piece) -> str:
    return rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{name}}} {body.at(Level.FRACTION)}"


def _product(left: Piece, right: Piece) -> Piece:
    a = left.text if left.level == Level.SIGNED else left.at(Level.PRODUCT)
    b = right.text if right.text.startswith(r"\sum") and right.level == Level.OPEN else right.at(Level.FRACTION)
    bracketed = b.startswith(("(", r"\left("))
    if (
        re.match(r"\d|\\frac\{\d+\}\{\d+\}", b)
        or (bracketed and right.level != Level.SUM)
        or ("|" in a and "|" in b)
        or re.search(r"(^|[- ])[01]$", a)
    ):
        joint = r" \cdot "
    else:
        joint = r"\," if bracketed or b.startswith(r"\math") or re.search(r"\\math\w+\{[^{}]*\}$", a) else " "
    is_open = b == right.text and right.level == Level.OPEN
    if left.level == Level.SIGNED:
        return Piece(a + joint + b, Level.SUM if is_open else Level.SIGNED)
    return Piece(a + joint + b, Level.OPEN if is_open else Level.PRODUCT)


class _Printer:
    def __init__(self, term: Term) -> None:
        names = {var.name for var in term.free}
        alike = Counter(map(typeset, names))
        self.free = {name: typeset(name) if alike[typeset(name)] == 1 else literal(name, "mathtt") for name in names}
        self.bound: list[str] = []  # innermost last
        self.in_script = False
        self.nodes = 0

    def show(self, t: Term) -> Piece:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            return Piece(r"\ldots ")
        if not t.args:
            return self.leaf(t)
        if t.op in BINDERS:
            return self.binder(t)
        if t.op == "apply":
            return self.application(t)
        if t.op == "and":
            return self.conjunction(t)
        if t.op == "pow":
            return self.power(*t.args)
        return self.operation(t.op, *[self.show(arg) for arg in t.args])

    def leaf(self, t: Term) -> Piece:
        if t.op == "num":
            return self.number(t.data)
        if t.op == "bound":
            return Piece(self.bound[-1 - t.data[0]] if t.data[0] < len(self.bound) else rf"\#{t.data[0]}")
        if t.op == "symbol":
            # A font of its own, because a user's `KL` is not the library's.
            return _NOTATION.get((t.name, 0)) or Piece(literal(t.name, "mathsf"))
        return Piece(self.free[t.name] if t.op == "var" else _CONSTANTS[t.op])

    def number(self, value: fmpq) -> Piece:
        if value < 0:
            return self.operation("neg", self.number(-value))
        top, bottom = str(value.p), str(value.q)
        if re.fullmatch("10{6,}", top if bottom == "1" else bottom if top == "1" else ""):
            return Piece(f"10^{{{len(top) - len(bottom)}}}", Level.FRACTION)
        if bottom == "1":
            return Piece(top)
        places = next((n for n in range(1, 13) if 10**n % value.q == 0), 0)
        if places and value.q % 5 == 0 and value.q > 5:
            digits = str((value * 10**places).p).zfill(places + 1)
            return Piece(f"{digits[:-places]}.{digits[-places:]}")
        return self.operation("div", Piece(top), Piece(bottom))

    def operation(self, op: str, a: Piece, b: Piece = Piece("")) -> Piece:  # noqa: B008 (a Piece is immutable)
        if op in RELATIONS:
            return Piece(f"{a.at(Level.SUM)} {RELATIONS[op]} {b.at(Level.SUM)}", Level.RELATION)
        if op in _FENCES:
            return Piece(_fenced(a.text, *_FENCES[op]))
        match op:
            case "implies":
                # A quantifier reaches to the end anyway. A second arrow is bracketed, lest it read as a chain.
                right = b.text if b.level == Level.BINDER else b.at(Level.OR)
                return Piece(rf"{a.at(Level.OR)} \Rightarrow {right}", Level.IMPLIES)
            case "or":
                left = a.text if a.level == Level.OR else a.at(Level.NOT)
                return Piece(rf"{left} \;\text{{or}}\; {b.at(Level.NOT)}", Level.OR)
            case "not":
                return Piece(rf"\neg {a.at(Level.FRACTION)}", Level.NOT)
            case "add" | "sub":
                return Piece(f"{a.text} {'+' if op == 'add' else '-'} {b.at(Level.OPEN)}", Level.SUM)
            case "neg":
                return Piece(f"-{a.at(Level.OPEN)}", Level.SUM if a.level == Level.OPEN else Level.SIGNED)
            case "mul":
                return _product(a, b)
            case "div" if self.in_script:
                if a.level == Level.SIGNED:
                    return Piece(f"{a.text}/{b.at(Level.FRACTION)}", Level.SUM)
                return Piece(f"{a.at(Level.PRODUCT)}/{b.at(Level.FRACTION)}", Level.OPEN)
            case "div":
                # With a d in front of both, it would look like a derivative.
                bottom = re.sub(r"^d( (?![-+]|\\cdot)|\\,)", r"d \\cdot ", b.text) if a.text[0] == "d" else b.text
                return Piece(rf"\frac{{{a.text}}}{{{bottom}}}", Level.FRACTION)
            case "binomial":
                return Piece(rf"\binom{{{a.text}}}{{{b.text}}}")
            case "sqrt":
                return Piece(rf"\sqrt{{{a.text}}}", Level.FRACTION)
            case "factorial":
                return Piece(f"{a.at(Level.ATOM)}!", Level.FRACTION)
            case "min" | "max":
                return Piece(f"\\{op}" + _fenced(f"{a.text}, {b.text}", r"\{", r"\}"), Level.FRACTION)
        return Piece(notation.FUNCTIONS[op].latex + _fenced(a.text), Level.FRACTION)

    def script(self, t: Term) -> str:
        outer, self.in_script = self.in_script, True
        text = self.show(t).text
        self.in_script = outer
        return text

    def power(self, base: Term, exponent: Term) -> Piece:
        if (
            base.op in ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh")
            and exponent.op == "num"
            and exponent.data > 1
        ):
            return Piece(
                rf"\{base.op}^{{{self.script(exponent)}}}{_fenced(self.show(base.args[0]).text)}", Level.FRACTION
            )
        return Piece(f"{self.show(base).at(Level.ATOM)}^{{{self.script(exponent)}}}", Level.FRACTION)

    def conjunction(self, t: Term) -> Piece:
        chains: list[list[Term]] = []
        for part in conjuncts(t):
            if chains and _continues(chains[-1], part):
                chains[-1].append(part)
            else:
                chains.append([part])
        texts = [
            self.show(first).at(Level.NOT)
            + "".join(f" {RELATIONS[link.op]} {self.show(link.args[1]).at(Level.SUM)}" for link in rest)
            for first, *rest in chains
        ]
        return Piece(r" \;\text{and}\; ".join(texts), Level.AND if len(texts) > 1 else Level.RELATION)

    def body(self, binder: Term, part: Term | None = None) -> tuple[str, Piece]:
        """A name for the binder's variable that hides no other, and its body or the given part of it."""
        stem = binder.name or ("i" if binder.data[1].name == "integer" else "x")
        taken = {*self.bound, *self.free.values()}
        name = next(text for n in range(len(taken) + 1) if (text := typeset(stem + "_prime" * n)) not in taken)
        self.bound.append(name)
        body = self.show(part or binder.args[0])
        self.bound.pop()
        return name, body

    def quantifier(self, t: Term) -> Piece:
        """A guard that only gives the variable's range moves up to it, as in ∀ t > 0."""
        inner, sort = t.args[0], t.data[1]
        var, rest, scope = make("bound", data=(0, sort)), inner, rf"\in {_sort(sort)}"
        if inner.op == ("implies" if t.op == "forall" else "and"):
            links = conjuncts(inner.args[0])
            sides = [side for link in links if link.op in RELATIONS for side in link.args]
            limits = [shifted(side, -1) for side in sides if (0, sort) not in side.loose]
            ops = [link.op for link in links]
            if sort == INTEGER and ops == ["le", "le"] and sides[1] is sides[2] is var and len(limits) == 2:
                if limits[0].sort == limits[1].sort == INTEGER:
                    rest, scope = inner.args[1], r"\in \{" + r", \dots, ".join(map(self.script, limits)) + r"\}"
            elif (
                sort == REAL
                and ops[0] in ("lt", "le", "gt", "ge")
                and len(links) == len(limits) == 1
                and sides[0] is var
            ):
                rest, scope = inner.args[1], f"{RELATIONS[ops[0]]} {self.show(limits[0]).text}"
        name, body = self.body(t, rest)
        return Piece(rf"\{t.op} {name} {scope}:\; {body.text}", Level.BINDER)

    def binder(self, t: Term) -> Piece:
        if t.op in QUANTIFIERS:
            return self.quantifier(t)
        op = t.op.removesuffix("_exists")
        if op == "derivative" and t.args[1].op == "var" and t.args[1] not in t.args[0].free:
            slope = _derivative(self.free[t.args[1].name], self.show(filled(t.args[0], t.args[1])))
            return Piece(slope, Level.OPEN) if op == t.op else Piece(rf"{slope}\;\text{{exists}}", Level.RELATION)
        name, body = self.body(t)
        if t.op == "fun":
            return Piece(rf"{name} \mapsto {body.text}", Level.BINDER)
        value = self.big_operator(op, t, name, body)
        return value if op == t.op else Piece(rf"{value.text}\;\text{{exists}}", Level.RELATION)

    def big_operator(self, op: str, t: Term, name: str, body: Piece) -> Piece:
        if op == "derivative":
            place = self.script(t.args[1])
            return Piece(rf"\left.{_derivative(name, body)}\right|_{{{name}={place}}}", Level.FRACTION)
        sign = notation.BINDER_SIGNS[op]
        if op in ("sup", "inf", "greatest", "least"):
            conditions = [] if t.args[1].op == "true" else [self.body(t, t.args[1])[1].text]
            if t.data[1] != REAL or not conditions:
                conditions.insert(0, rf"{name} \in {_sort(t.data[1])}")
            elif not re.match(rf"([^<>]*(<|\\le) )?{re.escape(name)} (<|>|\\[lg]e) ", conditions[0]):
                conditions = [f"{name} : {conditions[0]}"]
            return Piece(rf"{sign}_{{{', '.join(conditions)}}} {body.at(Level.FRACTION)}", Level.OPEN)
        low, *others = map(self.script, t.args[1:])
        if op == "integral":
            return Piece(rf"{sign}_{{{low}}}^{{{others[0]}}} {body.at(Level.SIGNED)}\,\mathrm{{d}}{name}", Level.OPEN)
        if op.startswith("limit"):
            place = low if t.args[1].sort.name == "end" else self.show(t.args[1]).at(Level.ATOM) + _SIDES.get(op, "")
            return Piece(rf"{sign}_{{{name} \to {place}}} {body.at(Level.FRACTION)}", Level.OPEN)
        high, level = others[0] if others else r"\infty ", Level.OPEN if sign == r"\sum" else Level.FRACTION
        return Piece(rf"{sign}_{{{name}={low}}}^{{{high}}} {body.at(level)}", Level.OPEN)

    def application(self, t: Term) -> Piece:
        head, args = spine(t)
        name = head.name if head.op == "symbol" else ""
        if name in ("+", "*") and len(args) == 2:
            return self.linear(name, *args)
        if name in _BINDING and len(args) == 2:
            at, layout = _BINDING[name]
            function = args[at]
            if function.op != "fun":
                sort = function.sort.args[0]
                function = make(
                    "fun", make("apply", shifted(function, 1), make("bound", data=(0, sort))), data=("", sort)
                )
            variable, body = self.body(function)
            other = self.show(args[1 - at])
            return _filled(layout, [*((other, body) if at else (body, other)), Piece(variable)])
        pieces = [self.show(arg) for arg in args]
        if (name, len(args)) in _NOTATION:
            return _filled(_NOTATION[name, len(args)], pieces)
        if head.op == "var" and self.is_sequence(head):
            return Piece(f"{self.free[head.name]}_{{{', '.join(map(self.script, args))}}}")
        return Piece(self.show(head).at(Level.ATOM) + _fenced(", ".join(piece.text for piece in pieces)))

    def is_sequence(self, var: Term) -> bool:
        """Whether its arguments can be subscripts: they are integers, and no other name has its letter."""
        shown = self.free[var.name]
        alone = not any(name.startswith(shown + "_") for name in self.free.values())
        return set(parameter_sorts(var)[0]) == {INTEGER} and "_" not in shown and "^" not in shown and alone

    def linear(self, sign: str, left: Term, right: Term) -> Piece:
        """The library's sums and multiples of vectors, in which u - v is stored as u + (-1)*v."""
        if sign == "*":
            is_negation = left is number(-1)
            return self.operation("neg", self.show(right)) if is_negation else _product(*map(self.show, (left, right)))
        head, args = spine(right)
        if head.op == "symbol" and head.name == "*" and len(args) == 2 and args[0] is number(-1):
            return self.operation("sub", self.show(left), self.show(args[1]))
        return self.operation("add", self.show(left), self.show(right))


def _filled(layout: Piece, args: list[Piece]) -> Piece:
    left, right = (r"\left", r"\right") if any(_is_tall(arg.text) for arg in args) else ("", "")
    text = re.sub(r"<(\\\||[(\[])|(\\\||[)\]])>", lambda m: left + m[1] if m[1] else right + m[2], layout.text)
    text = re.sub(r"([#@])(\d)", lambda m: args[int(m[2]) - 1].at(Level.ATOM if m[1] == "@" else Level.BINDER), text)
    return Piece(text, layout.level)

"""Properties that are stated in words, as sorts and as formulas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certify.kernel.logic.functions import applied, reduced
from certify.kernel.sorts import MAT, VEC
from certify.kernel.terms import INTEGER, REAL, Term, make, number
from certify.language.meanings import binder

from ..context.prose import Property
from .arithmetic import call, zero
from .building import Builder
from .consequences import smoothness
from .expressions import EXPECTATION, Expr, Symbol, is_letter, letter, numeral, occurrences, relation, substituted
from .facts import Fact
from .notation import Notation, token_of
from .sorts import MATRIX, SCALAR, VECTOR, Sorts

OF_FUNCTIONS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz")
_SORTS = {"vector": VECTOR, "unit": VECTOR, "matrix": MATRIX, "semidefinite": MATRIX, "definite": MATRIX}


class Said(NamedTuple):
    """A property of a symbol that the link or its facts use, which `example` is an occurrence of."""

    source: Property
    example: Expr
    parameter: Expr | None

    @property
    def name(self) -> str:
        return self.source.name


def said(notation: Notation, stated: Sequence[Property], formulas: Sequence[Expr]) -> list[Said]:
    """`f` stands for `f(x)`, and not for `f(x, z)` or `f_i(x)`."""
    examples = {part.value: part for formula in reversed(formulas) for part in occurrences(formula)}
    names = {symbol.letter for symbol in examples}
    found: dict[tuple[str, Symbol, Expr | None], Said] = {}
    for source in stated:
        if source.subject.head.lstrip("\\") not in names:
            continue
        subject = notation.mention(source.clause, source.subject)
        parameter = notation.mention(source.clause, source.parameter) if source.parameter else None
        if subject is None or subject.kind not in ("symbol", "gradient"):
            continue
        if source.name in ("smooth", "strongly_convex", "lipschitz") and not notation.declared.is_euclidean:
            continue
        symbol = subject.value
        if source.name == "lipschitz" and symbol.name.startswith("nabla_"):
            source, symbol = source._replace(name="smooth"), symbol._replace(name=symbol.name.removeprefix("nabla_"))
        elif source.name == "lipschitz" and subject.kind == "gradient":
            source = source._replace(name="smooth")
        if symbol.arity == 0 and (source.name in OF_FUNCTIONS or symbol not in examples):
            symbol = symbol._replace(arity=1)
        is_first = symbol.arity < 2 or source.name not in OF_FUNCTIONS or r"(\cdot" in source.subject.latex
        if symbol in examples and is_first and (parameter is None or parameter.kind != "unknown"):
            example = Expr("symbol", examples[symbol].value, examples[symbol].parts)
            if source.name in OF_FUNCTIONS and subject.value.indices == symbol.indices:
                example = example.with_parts((*subject.parts[: symbol.indices], *example.parts[symbol.indices :]))
            found.setdefault((source.name, symbol, parameter), Said(source, example, parameter))
    return list(found.values())


def by_formula(pool: Sequence[Fact], formulas: Sequence[Expr], known: Sequence[Said]) -> list[Said]:
    """Smoothness, where a formula says it."""
    examples = {part.value: part for formula in reversed(formulas) for part in occurrences(formula)}
    found = {}
    for fact in pool:
        if (smooth := smoothness(fact)) and smooth[0].value in examples:
            gradient, constant = smooth
            example = Expr("symbol", examples[gradient.value].value, examples[gradient.value].parts)
            example = example.with_parts(
                (*gradient.parts[: gradient.value.indices], *example.parts[gradient.value.indices :])
            )
            source = Property("smooth", fact.line.clause.sides[0], None, fact.line.clause)
            if not any(
                (other.name, other.example.value, other.parameter) == ("smooth", gradient.value, constant)
                for other in known
            ):
                found[gradient.value, constant] = Said(source, example, constant)
    return list(found.values())


def declare_sorts(sorts: Sorts, properties: Sequence[Said]) -> None:
    for found in properties:
        symbol = found.example.value
        if found.name in _SORTS and not symbol.arity:
            sorts.known.setdefault(symbol, _SORTS[found.name])
        elif found.name == "integer":
            sorts.integers.add(symbol)
        elif found.name in ("convex", "concave", "strongly_convex", "smooth"):
            sorts.known.setdefault(symbol, SCALAR)
        if found.parameter is not None:
            sorts.want(found.parameter, SCALAR)


def formulas_of(found: Said, builder: Builder, used: Sequence[Expr], in_goal: Sequence[Expr]) -> Iterator[Term]:
    """What the property says, for all values of the symbol's indices and further arguments."""
    example, sorts = found.example, builder.sorts
    letters: list[Expr] = []
    for at, part in enumerate(example.parts):
        is_own_index = at < example.value.indices and is_letter(part)
        fresh = part if is_own_index else letter(f"{'i' if at < example.value.indices else 'z'}#{at}{sorts.of(part)}")
        sorts.known.setdefault(fresh.value, sorts.of(part) or SCALAR)
        if at < example.value.indices:
            sorts.integers.add(fresh.value)
        letters.append(fresh)
    general = example.with_parts(tuple(letters))
    if found.name in OF_FUNCTIONS:
        if found.parameter is not None or found.name in ("convex", "concave"):
            others = [part for at, part in enumerate(letters) if at != example.value.indices]
            for instance in [part for part in in_goal if others and part.value == example.value][:3]:
                parameter = found.parameter and substituted(
                    found.parameter, dict(zip(letters, instance.parts, strict=True))
                )
                yield _of_function(found._replace(parameter=parameter), instance, builder)
            yield builder.for_all(others, lambda: _of_function(found, general, builder))
    elif found.name in ("independent", "centered") and not example.value.arity and builder.outcome is None:
        yield from _of_random(found.name, general, builder)
    elif found.name == "bounded_below" and found.parameter is not None:
        bound = relation(">=", general, found.parameter)
        yield builder.for_all(letters, lambda: builder.formula(bound))
    elif found.name in ("positive", "nonnegative") and sorts.of(example) in (SCALAR, None):
        sign = relation(">" if found.name == "positive" else ">=", general, numeral(0))
        yield builder.for_all(letters, lambda: builder.formula(sign))
    elif found.name in ("symmetric", "semidefinite", "definite") and sorts.of(example) == MATRIX:
        yield builder.for_all(letters, lambda: _of_matrix(found.name, builder.term(general)))
    elif found.name == "unit" and sorts.of(example) == VECTOR:
        yield builder.for_all(letters, lambda: make("eq", call("norm", builder.term(general)), number(1)))
    elif found.name == "minimizer" and not example.parts:
        values = [p for p in used if p.kind == "symbol" and p.parts == (example,) and p.value.arity == 1]
        values = [
            value for value in dict.fromkeys(values) if found.source.minimized in ("", token_of(value.value.name))
        ]
        if len(values) == 1 and sorts.of(values[0]) in (SCALAR, None):
            rival = letter("x#rival")
            sorts.known[rival.value] = sorts.of(example) or SCALAR
            least = relation("<=", values[0], values[0].with_parts((rival,)))
            yield builder.for_all([rival], lambda: builder.formula(least))


def _of_random(name: str, general: Expr, builder: Builder) -> Iterator[Term]:
    if name == "centered":
        centered = relation("=", Expr("mean", None, (general, EXPECTATION)), numeral(0))
        yield builder.for_all(general.parts, lambda: builder.formula(centered))
    elif len(general.parts) == 1:
        with (
            builder.variables.binding(general.parts[0], "i", INTEGER) as index,
            builder.drawn_from(EXPECTATION) as outcome,
        ):
            family = reduced(binder("fun", index, binder("fun", outcome, builder.term(general))))
        yield call("independent_family", builder.law(EXPECTATION), family)


def _of_matrix(name: str, matrix: Term) -> Term:
    return make("eq", call("transpose", matrix), matrix) if name == "symmetric" else call("loewner", zero(MAT), matrix)


def _of_function(found: Said, general: Expr, builder: Builder) -> Term:
    point = VEC if builder.sort_of(general.parts[general.value.indices]) == VEC else REAL
    function = builder.function_of(general, point)
    parameters = (
        [] if found.parameter is None or found.name in ("convex", "concave") else [builder.term(found.parameter)]
    )
    with builder.variables.binding(None, "x", point) as x, builder.variables.binding(None, "y", point) as y:
        if found.name == "concave":
            function = reduced(binder("fun", x, make("neg", applied(function, x))))
        if point == VEC:
            return call(found.name.replace("concave", "convex"), function, *parameters, builder.dimension)
        if found.name == "lipschitz":
            change = make("abs", make("sub", applied(function, x), applied(function, y)))
            bound = make("le", change, make("mul", parameters[0], make("abs", make("sub", x, y))))
            return reduced(binder("forall", x, binder("forall", y, bound)))
    return call("convex_on_reals", function) if found.name != "smooth" else make("true")

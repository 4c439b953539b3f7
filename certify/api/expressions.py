"""The API's formulas: strings as they are, and sympy expressions written out in our syntax, with no simplification."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from certify.kernel.printing import is_name
from certify.language import InputError
from certify.language.notation import FUNCTIONS
from certify.tasks.claims import Question

if TYPE_CHECKING:
    from sympy import Basic

Formula: TypeAlias = "str | Basic"

_INFIX = {"Add": "+", "Mul": "*", "Pow": "^", "And": "and", "Or": "or", "Implies": "=>"}
_FUNCTIONS = {name: name for name in FUNCTIONS} | {"Abs": "abs", "ceiling": "ceil", "Min": "min", "Max": "max"}
_BINDERS = {"Sum": ("sum", "series"), "Product": ("product", "infinite_product"), "Integral": ("integral", "")}
_SIGNS = {"zero": "=", "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_PARITIES = {"even": "", "odd": " + 1"}
_TELLING = ("prime", "composite", "rational", "irrational", "imaginary", "infinite")  # named before what they imply


def name(symbol: Any) -> str:
    r"""A symbol called `\alpha` or `x_{1}`, for the sake of its looks, is alpha or x_1."""
    if isinstance(symbol, str):
        return symbol
    text = re.sub(r"[\\{}]", "", symbol.name) if getattr(symbol, "is_Symbol", False) else ""
    if not is_name(text) or text in ("e", "pi"):
        raise InputError(f"`{symbol}` cannot be a variable", fix="use letters, digits and _, and not `e` or `pi`")
    return text


def _product(factors: Iterable[Any]) -> str:
    above, below = list[str](), list[str]()
    for factor in factors:
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(_text(factor))
    return f"({'/'.join(['*'.join(above) or '1', *below])})"


def _power(base: Any, exponent: Any) -> str:
    if exponent == 1:
        return _text(base)
    if exponent.is_Rational and (exponent.p, exponent.q) == (1, 2):
        return f"@sqrt({_text(base)})"
    return f"({_text(base)}^{_text(exponent)})"


def _text(expression: Any) -> str:
    """`@` marks a built-in, which a variable called `gamma` would otherwise hide."""
    import sympy

    kind, args = type(expression).__name__, expression.args
    if expression.is_Symbol:
        return name(expression)
    if expression.is_Rational:
        return f"({expression})"
    if expression.is_Float:  # the decimal that was typed, and not the binary number that stands for it
        return f"({float(expression)!r})" if sympy.Float(float(expression)) == expression else f"({expression})"
    if expression in (sympy.E, sympy.pi):
        return "e" if expression is sympy.E else "pi"
    if expression.is_Relational:
        return f"({_text(args[0])} {expression.rel_op} {_text(args[1])})"
    if kind == "Mul" or (kind == "Pow" and args[1].is_Rational):
        return _product(args) if kind == "Mul" else _product([expression]) if args[1] < 0 else _power(*args)
    if kind in _INFIX:
        return f"({f' {_INFIX[kind]} '.join(map(_text, args))})"
    if kind == "Not":
        return f"(not {_text(args[0])})"
    if expression in (sympy.oo, -sympy.oo):
        return "@infinity" if expression is sympy.oo else "@minus_infinity"
    if kind in _BINDERS and all(len(limits) == 3 for limits in expression.limits):
        text = _text(expression.function)
        for var, low, high in expression.limits:
            finite, endless = _BINDERS[kind]
            op, limits = (endless, [var, low]) if endless and high is sympy.oo else (finite, [var, low, high])
            text = f"@{op}({text}, {', '.join(map(_text, limits))})"
        return text
    if kind in _FUNCTIONS and type(expression) is getattr(sympy, kind, None):  # and not a user's Function("log")
        return f"@{_FUNCTIONS[kind]}({', '.join(map(_text, args))})"
    if expression in (sympy.true, sympy.false):
        raise InputError(f"sympy has already turned this formula into {expression}", fix="give it as a string")
    raise InputError(f"sympy's `{str(expression)[:60]}` has no counterpart in certify's formulas")


def _formula(formula: Any) -> str:
    if isinstance(formula, str):
        return formula
    if not hasattr(formula, "free_symbols"):
        hint = "; for an equation write sympy.Eq(a, b), not a == b" if isinstance(formula, bool) else ""
        raise TypeError(f"a formula must be a string or a sympy expression, not {type(formula).__name__}{hint}")
    return _text(formula)


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _conditions(symbol: Any) -> list[str]:
    """What sympy assumes of a symbol, as formulas. An assumption that these would lose is refused."""
    import sympy

    text, kept = name(symbol), {"real": True} | ({"integer": True} if symbol.is_integer else {})
    conditions = []
    if word := next((word for word in _SIGNS if getattr(symbol, f"is_{word}")), None):
        conditions.append(f"{text} {_SIGNS[word]} 0")
        kept[word] = True
    if word := next((word for word in _PARITIES if getattr(symbol, f"is_{word}")), None):
        conditions.append(f"{text} = 2*@floor({text}/2){_PARITIES[word]}")
        kept[word] = True
    implied = sympy.Symbol(text, **kept).assumptions0
    lost = [word for word, value in symbol.assumptions0.items() if implied.get(word) != value]
    if symbol.is_complex and not symbol.is_real:
        lost.append("complex")
    if lost:
        word = min(lost, key=lambda word: (not symbol.assumptions0[word], word not in _TELLING, word))
        message = f"the symbol `{text}` has the assumption {word}={symbol.assumptions0[word]}, which certify cannot use"
        raise InputError(message, fix="use real or integer symbols, with a sign or a parity")
    return conditions


def question(
    claim: Formula,
    assume: object,
    integer: object,
    constant: Formula | None = None,
    declared: Mapping[str, str] | None = None,
) -> Question:
    """A symbol that sympy knows to be an integer, or to have a sign or a parity, is assumed to be so."""
    # sympy turns an assumption that a symbol's sign implies into True.
    assumptions = [each for each in _several(assume) if type(each).__name__ != "BooleanTrue"]
    integers = [word for each in _several(integer) for word in name(each).replace(",", " ").split()]
    symbols = {symbol for formula in (claim, *assumptions) for symbol in getattr(formula, "free_symbols", ())}
    if len({*map(name, symbols)}) < len(symbols):
        raise InputError("two different sympy symbols have the same name", fix="define each symbol once")
    conditions = []
    for symbol in sorted(symbols, key=name):
        integers += [name(symbol)] if symbol.is_integer else []
        if constant is None or name(symbol) != name(constant):
            conditions += _conditions(symbol)
    words = {name(symbol): "real" for symbol in symbols if len(name(symbol)) > 1}  # `xy` is then no product
    return Question(_formula(claim), [*conditions, *map(_formula, assumptions)], integers, words | dict(declared or {}))

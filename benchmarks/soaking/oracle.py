"""Values of terms and polynomials at a point, in fractions and mpmath. It shares no arithmetic with the kernel.

Whatever rounding could decide, such as an inexact tie, raises `Unsure`. So it is evidence, and never a proof.
"""

import math
import operator
from fractions import Fraction

import mpmath

mp = mpmath.mp.clone()
mp.prec = 320
AT_ZERO = dict.fromkeys(("sin", "tan", "atan", "asin", "sinh", "tanh", "atanh", "erf"), 0)
AT_ZERO |= dict.fromkeys(("exp", "cos", "cosh", "erfc"), 1) | {"normal_cdf": Fraction(1, 2)}
RELATIONS = {">=": operator.ge, ">": operator.gt, "=": operator.eq, "!=": operator.ne}
ZERO, ONE = Fraction(0), Fraction(1)


class Undefined(Exception):
    """A subterm has no value at this point."""


class Unsure(Exception):
    """The precision does not settle this, or the numbers are too large."""


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction | int) else x


def exact(*values):
    return all(type(x) is Fraction for x in values)


def _need(condition, failure=Undefined):
    if not condition:
        raise failure


def _clear(x, scale=1):
    """x, unless it is so small beside `scale` that it may be a rounded 0."""
    _need(abs(x) > mp.ldexp(abs(scale), -mp.prec // 3), Unsure)
    return x


def add(x, y):
    if exact(x, y) or not x or not y:
        return x + y if x and y else x or y
    return _clear(real(x) + real(y), real(x))


def multiply(x, y):
    return x * y if exact(x, y) else real(x) * real(y) if x and y else ZERO


def floor(x):
    if exact(x):
        return Fraction(math.floor(x))
    _need(abs(x) < 1 << 60, Unsure)
    _clear(x - mp.nint(x), x)
    return Fraction(int(mp.floor(x)))


def integer(x):
    """x as an int, or None if it is not one."""
    return int(x) if floor(x) is not None and exact(x) and x.denominator == 1 else None


def power(x, y):
    n = integer(y)
    _need(x > 0 or (x == 0 and y >= 0) or (x < 0 and n is not None))
    if exact(x) and x in (0, 1, -1):
        return ONE if not y else x if n is None else x ** (2 + n % 2)
    if exact(x, y) and (x.numerator * x.denominator).bit_length() * abs(y.numerator) < 20_000 and y.denominator < 9:
        root = Fraction(*(int(mp.nint(mp.root(abs(k), y.denominator))) for k in x.as_integer_ratio()))
        if n is not None or root**y.denominator == x:
            return (root if n is None else x) ** y.numerator
    _need(abs(y) < 10**6, Unsure)
    return ONE if n == 0 else real(x) ** (real(y) if n is None else n)


def _natural(x):
    _need(integer(x) is not None and x >= 0)
    _need(x < 5_000, Unsure)
    return int(x)


def operation(op, x, y=None):
    match op:
        case "add" | "sub":
            return add(x, y if op == "add" else -y)
        case "mul" | "div":
            return multiply(x, y if op == "mul" else _need(y != 0) or 1 / y)
        case "neg" | "abs":
            return getattr(operator, op)(x)
        case "min" | "max":
            return x if (add(x, -y) < 0) == (op == "min") else y
        case "floor" | "ceil":
            return floor(x) if op == "floor" else -floor(-x)
        case "pow" | "sqrt":
            return power(x, y if op == "pow" else Fraction(1, 2))
        case "factorial":
            return Fraction(math.factorial(_natural(x)))
        case "binomial":
            return Fraction(math.comb(_natural(x), _natural(y)))
        case "log" | "log2":
            _need(x > 0)
            return ZERO if exact(x) and x == 1 else _clear(mp.log(real(x))) / (1 if op == "log" else mp.ln2)
        case "asin" | "acos" | "atanh":
            room = add(ONE, -abs(x))
            _need(room > 0 or (room == 0 and op != "atanh"))
            if op == "acos":
                return ZERO if x == 1 else mp.acos(real(x))
    _need(op != "gamma" or x > 0)
    _need(abs(x) < 10**5, Unsure)
    if op == "gamma" and exact(x) and x.denominator == 1:
        return operation("factorial", x - 1)
    if not x:
        return Fraction(AT_ZERO[op])
    if op == "tan":
        return operation("sin", x) / operation("cos", x)
    result = getattr(mp, "ncdf" if op == "normal_cdf" else op)(real(x))
    return _clear(result, real(x)) if op in ("sin", "cos") else result


def _sum(term, low, high, combine=add, result=ZERO):
    _need(integer(low) is not None and integer(high) is not None)
    _need(high - low < 25, Unsure)
    for i in range(int(low), int(high) + 1):
        result = combine(result, term(Fraction(i)))
    return result


def value(t, point, indices=()):
    """The value of a term. `point` maps names to numbers."""
    match t.op:
        case "num":
            return Fraction(int(t.data.p), int(t.data.q))
        case "var" | "bound":
            _need(t.op == "bound" or t.name in point, Unsure)
            return point[t.name] if t.op == "var" else indices[t.data[0]]
        case "e" | "pi" | "true" | "false":
            return t.op == "true" if t.op in ("true", "false") else +getattr(mp, t.op)
        case "not":
            return not value(t.args[0], point, indices)
        case "and" | "or" | "implies":
            left = value(t.args[0], point, indices)
            return value(t.args[1], point, indices) if left != (t.op == "or") else t.op != "and"
        case "sum" | "product":
            how = (add, ZERO) if t.op == "sum" else (multiply, ONE)
            limits = (value(limit, point, indices) for limit in t.args[1:])
            return _sum(lambda i: value(t.args[0], point, (i, *indices)), *limits, *how)
    _need(t.data is None and t.args and t.op != "apply", Unsure)  # a binder, a symbol or an infinite end
    args = [value(arg, point, indices) for arg in t.args]
    if t.op in ("lt", "le", "gt", "ge", "eq", "ne"):
        return getattr(operator, t.op)(add(Fraction(args[0]) if type(args[0]) is bool else args[0], -args[1]), 0)
    return operation(t.op, *args)


def _atom(a, point, known):
    if a.op in ("var", "pi", "opaque"):
        _need(a.op == "pi" or (a.op == "var" and a.data[0] in point), Unsure)
        return +mp.pi if a.op == "pi" else point[a.data[0]]
    args = [polynomial(arg, point, known) for arg in a.args[a.op == "sum" :]]
    if a.op == "sum":
        return _sum(lambda i: polynomial(a.args[0], {**point, a.data.data[0]: i}), *args)
    if a.op == "lgamma":
        _need(args[0] > 0)
        if a.data == 1:  # mpmath's series for the digamma function may never end at a small argument
            return _clear(mp.psi(0, real(args[0]) + 100) - mp.fsum(1 / real(args[0] + j) for j in range(100)))
        return _clear(mp.psi(a.data - 1, real(args[0]))) if a.data else operation("log", operation("gamma", *args))
    return args[0] if a.op == "base" else operation(a.op, *args)


def polynomial(p, point, known=None):
    """The value of one of the kernel's polynomials. `point` maps names to numbers."""
    result, known = ZERO, {} if known is None else known
    for m, c in p.terms.items():
        term = Fraction(c, p.den)
        for a, e in m.powers:
            if a not in known:
                known[a] = _atom(a, point, known)
            term = multiply(term, known[a] if e == 1 else power(known[a], Fraction(e)))
        result = add(result, term)
    return result


def holds(statement, point):
    """Whether one of the kernel's statements is defined and true."""
    if hasattr(statement, "options"):
        return any(all(holds(part, point) for part in option) for option in statement.options)
    try:
        return RELATIONS[statement.relation](polynomial(statement.poly, point), 0)
    except Undefined:
        return False


def breaks(sequent, point):
    """Whether the context holds at the point, and the goal is defined there and fails. None if that is not settled."""
    try:
        return holds(sequent.goal.negated, point) and all(holds(known, point) for known in sequent.ctx.statements)
    except Unsure:
        return None


def _status(claim, point):
    try:
        try:
            if not all(value(assumption, point) for assumption in claim.assumptions):
                return "outside"
        except Undefined:
            return "outside"
        return "holds" if value(claim.goal, point) else "fails"
    except Undefined:
        return "fails"
    except Unsure:
        return "unsure"


def status(claim, point):
    """`outside` the assumptions, `holds`, `fails` or `unsure`. A failure is confirmed at 1,600 bits."""
    found = _status(claim, point)
    if found == "fails":
        with mp.workprec(1_600):
            return _status(claim, point)
    return found

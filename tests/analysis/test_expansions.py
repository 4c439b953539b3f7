"""The expansions of random terms, against their values at very large numbers."""

import random

import mpmath

from certify.algebra.building import ZERO, over
from certify.algebra.convert import term_of
from certify.kernel.errors import Rejected
from certify.kernel.logic.analysis import Approach
from certify.kernel.terms import INFINITY, bind, make, number, variable

UNARY = ["exp", "log", "log", "sqrt", "abs", "atan", "sin", "cos", "erfc", "gamma", "floor", "tanh", "asin", "neg"]
BINARY = ["add", "add", "sub", "sub", "mul", "div", "div", "max", "pow"]
FUNCTIONS = {"add": mpmath.fadd, "sub": mpmath.fsub, "mul": mpmath.fmul, "div": mpmath.fdiv, "neg": mpmath.fneg}
FUNCTIONS |= {"pow": mpmath.power, "abs": abs, "max": max}


def random_term(rng, y, depth):
    if depth == 0:
        return rng.choice([y, y, over(1, y), over(2, y), number(1), number(3), over(1, 2)])
    if rng.random() < 0.4:
        return make(rng.choice(UNARY), random_term(rng, y, depth - 1))
    return make(rng.choice(BINARY), random_term(rng, y, depth - 1), random_term(rng, y, rng.randrange(depth)))


def value(t, y):
    if not t.args:
        return (
            y
            if t.op == "var"
            else mpmath.mpf(int(t.data.p)) / int(t.data.q)
            if t.op == "num"
            else +getattr(mpmath, t.op)
        )
    arguments = [value(arg, y) for arg in t.args]
    if t.op in ("exp", "gamma", "erfc", "sin", "cos", "pow", "tanh", "floor") and abs(arguments[-1]) > 1e70:
        raise OverflowError
    found = (FUNCTIONS.get(t.op) or getattr(mpmath, t.op))(*arguments)
    if isinstance(found, mpmath.mpc):
        raise OverflowError  # y is not yet large enough for the term to be defined
    return found


def test_what_an_expansion_leaves_out_is_within_its_errors():
    rng, checked = random.Random(5), 0
    far = bind("limit_below", variable("t"), ZERO, INFINITY)
    with mpmath.workdps(400):
        for _ in range(900):
            near = Approach(far, INFINITY, -1, [], rng.randint(1, 4))
            t, y = random_term(rng, near.large, 3), mpmath.mpf(10) ** 30 + mpmath.mpf(1) / 3
            try:
                known, errors = near.expansion(t)
                whole, main = value(t, y), value(term_of(known), y)
                allowed = sum(value(term_of(error), y) for error in errors)
            except (Rejected, OverflowError):
                continue
            checked += bool(errors)
            assert abs(whole - main) <= 10**6 * allowed + (abs(whole) + 1) * mpmath.mpf(10) ** -250, t
    assert checked > 250

"""Terms go to polynomials, or to sympy, and come back with their value."""

import pytest
import sympy

from certify.algebra.convert import term_of
from certify.algebra.symbolic import Bridge, Inexpressible
from certify.kernel.errors import Rejected
from certify.kernel.printing import show
from certify.kernel.scalar.context import EMPTY
from certify.kernel.scalar.translation import value
from certify.kernel.terms import REAL, arrow, make, variable
from certify.language import parse_term

X, Y = variable("x"), variable("y")
F_OF_X = make("apply", variable("f", arrow(REAL, REAL)), X)


def read(text):
    return parse_term(text, {"x": X, "y": Y})


@pytest.mark.parametrize("text", ["x - y/3", "sqrt(x^2 + 1)/exp(y)", "ceil(x) + log(gamma(y))", "(x + y + 1)^40"])
def test_a_polynomial_comes_back_whole(text):
    p = value(EMPTY, read(text))
    assert value(EMPTY, term_of(p)) == p


def test_an_opaque_term_needs_its_source():
    p = value(EMPTY, F_OF_X) * 2
    assert show(term_of(p, F_OF_X)) == "2*f(x)"
    with pytest.raises(Rejected, match="no closed form"):
        term_of(p)


def test_sympy_suggests_a_term():
    bridge = Bridge()
    antiderivative = sympy.integrate(bridge.expression(read("1/sqrt(x^2 + 1)")), bridge.expression(X))
    assert show(bridge.term(antiderivative)) == "log(x + sqrt(1 + x^2))"


def test_an_unknown_term_is_not_taken_for_a_constant():
    bridge = Bridge(varying=[X])
    f = bridge.expression(F_OF_X)
    assert bridge.term(2 * f) is make("mul", read("2"), F_OF_X)
    assert sympy.diff(f, bridge.expression(X)) != 0


@pytest.mark.parametrize("answer", [sympy.oo, sympy.I, sympy.zeta(3), sympy.nan, -sympy.oo * sympy.Symbol("z")])
def test_what_is_no_real_term_is_refused(answer):
    with pytest.raises(Inexpressible):
        Bridge().term(answer)

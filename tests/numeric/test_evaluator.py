"""The one evaluator has the kernel's domains, and its compiled form agrees with it."""

from itertools import product

import pytest
from flint import arb, ctx, fmpq

from certify.kernel.errors import Rejected
from certify.kernel.scalar import check_witness
from certify.kernel.terms import BINARY, FALSE, UNARY, Claim, make, number
from certify.language import parse_term
from certify.numeric.balls import Evaluator, number_of
from certify.numeric.budget import Budget, Meter
from certify.numeric.digits import decimal
from certify.numeric.program import Program

VALUES = [number(fmpq(text)) for text in ("-2", "-1", "-1/2", "0", "1/2", "1", "5/2", "3")]


def kernel_confirms(formula):
    try:
        check_witness(Claim((formula,), FALSE), {})
    except Rejected:
        return False
    return True


@pytest.mark.parametrize("op", sorted(UNARY | BINARY))
def test_each_function_has_the_domain_and_the_values_that_the_kernel_gives_it(op):
    for args in product(VALUES, repeat=1 if op in UNARY else 2):
        t = make(op, *args)
        with ctx.workprec(320):
            x, program = Evaluator({}).value(t), Program([], Meter(Budget()))
            assert str(program.values[program.slot(t)]) == str(x)
        assert x.is_finite() == kernel_confirms(make("lt", t, number(10**6))), t
        if x.is_finite():
            error = make("abs", make("sub", t, number(x.mid().fmpq())))
            assert kernel_confirms(make("lt", error, number(fmpq(1, 10**9)))), t


@pytest.mark.parametrize(("text", "value"), [("floor(log(8)/log(2))", 3), ("sqrt(log(8) - 3*log(2))", 0)])
def test_an_edge_gets_the_benefit_of_the_doubt(text, value):
    assert abs(number_of(parse_term(text, {})) - value) < arb("1e-40")


def test_a_decimal_that_is_shown_does_not():
    assert decimal(parse_term("floor(1 - exp(-500))", {})) == "0"

"""Formulas in a function's arguments, in which the table of operators is written.

A formula is built with Python's arithmetic signs. `read` gives its meaning as a term, a normal form or a number.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")


def _sign(op: str, reflected: bool = False) -> Callable[[Formula, Operand], Formula]:
    return lambda a, b: Formula(op, b, a) if reflected else Formula(op, a, b)


class Formula:
    """A function of the table at some operands, or one of the leaves `x`, `y` and `pi`."""

    def __init__(self, op: str, *operands: Operand) -> None:
        self.op, self.operands = op, operands

    def read(self, arguments: Sequence[T], number: Callable[[int | Fraction], T], apply: Callable[..., T]) -> T:
        """The value with these arguments for x and y, where `apply(op, *values)` is the value of one operation."""
        if self.op in ("x", "y"):
            return arguments["xy".index(self.op)]
        values = [a.read(arguments, number, apply) if isinstance(a, Formula) else number(a) for a in self.operands]
        return apply(self.op, *values)

    def __neg__(self) -> Formula:
        return Formula("neg", self)

    __add__, __radd__ = _sign("add"), _sign("add", reflected=True)
    __sub__, __rsub__ = _sign("sub"), _sign("sub", reflected=True)
    __mul__, __rmul__ = _sign("mul"), _sign("mul", reflected=True)
    __truediv__, __rtruediv__ = _sign("div"), _sign("div", reflected=True)
    __pow__ = _sign("pow")


Operand = Formula | int | Fraction

"""Sorts: the sets that terms take their values in."""

from __future__ import annotations

from typing import NamedTuple


class Sort(NamedTuple):
    name: str
    args: tuple[Sort, ...] = ()


REAL, INTEGER, BOOL = Sort("real"), Sort("integer"), Sort("bool")
SCALARS = (REAL, INTEGER)
# These two can be compared, and take part in no arithmetic.
EXTENDED = Sort("extended")  # [0, inf]
END = Sort("end")  # [-inf, inf], for the ends of an integral and the place of a limit
ORDERED = (*SCALARS, EXTENDED, END)
VEC, MAT = Sort("vec"), Sort("mat")  # the library says what they are; the kernel knows only that they can be summed


def arrow(source: Sort, target: Sort) -> Sort:
    return Sort("->", (source, target))


def fits(sort: Sort, wanted: Sort) -> bool:
    """Whether every value of `sort` is a value of `wanted`."""
    if sort.name == wanted.name == "->":
        return fits(wanted.args[0], sort.args[0]) and fits(sort.args[1], wanted.args[1])
    return sort == wanted or (sort, wanted) == (INTEGER, REAL) or (wanted == END and sort in SCALARS)


def is_space(sort: Sort) -> bool:
    """Whether a sort is free of functions, so that it denotes a standard Borel space."""
    return sort.name != "->" and all(map(is_space, sort.args))

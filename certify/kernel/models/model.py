"""What a model gives to the variables that are not numbers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..errors import require
from ..sorts import BOOL, INTEGER, MAT, SCALARS, VEC, Sort, fits
from ..terms import Term

MAX_SIZE = 12  # of the dimension, of the number of outcomes, and of either end of the window

Table = Mapping[tuple[int, ...], tuple[Term, ...]]


class Model(NamedTuple):
    """Vectors lie in R^dimension, and every sort variable is the set {0, ..., outcomes - 1}.

    A variable's table has a row of coordinates for each *key*: its arguments that are outcomes or integers, with each
    integer moved to the nearest one in the window. A missing row is all 0. A coordinate may be a `fun` of the
    variable's numerical arguments, of which a vector gives its first `dimension` entries. A formula is true where its
    one coordinate is positive. A variable may have a definition instead, in terms of those that have none.
    """

    dimension: int
    outcomes: int
    window: tuple[int, int]
    tables: Mapping[Term, Table]
    definitions: Mapping[Term, Term]

    @property
    def terms(self) -> list[Term]:
        """All that a reader of the model is shown."""
        coordinates = [x for table in self.tables.values() for row in table.values() for x in row]
        return [*self.tables, *self.definitions, *self.definitions.values(), *coordinates]

    def width(self, sort: Sort) -> int:
        """How many coordinates a value of this sort has."""
        if sort in (VEC, MAT):
            return self.dimension if sort == VEC else self.dimension**2
        if sort.name == "law" and is_finite(sort.args[0]):
            return self.outcomes
        require(sort in (*SCALARS, BOOL) or is_finite(sort), "a model has no values of this sort")
        return 1


def is_finite(sort: Sort) -> bool:
    return sort.name.startswith("'")


def signature(sort: Sort) -> tuple[list[Sort], Sort]:
    """The sorts of a function's arguments, and that of its values."""
    sources = []
    while sort.name == "->":
        sources.append(sort.args[0])
        sort = sort.args[1]
    return sources, sort


def check_model(model: Model, numbers: Mapping[Term, Term]) -> None:
    """Reject unless each variable has one meaning, of its own sort. `numbers` are the variables with plain values."""
    low, high = model.window
    sizes = 1 <= model.dimension <= MAX_SIZE and 1 <= model.outcomes <= MAX_SIZE
    require(sizes and -MAX_SIZE <= low <= high <= MAX_SIZE, "a model's size is out of range")
    variables = [*numbers, *model.tables, *model.definitions]
    require(all(var.op == "var" for var in variables), "only a variable can have a value")
    require(len({var.name for var in variables}) == len(variables), "two variables of a point have one name")
    for var, term in model.definitions.items():
        require(fits(term.sort, var.sort) and not term.loose, "a value is of the wrong sort")
        require(term.free <= {*numbers, *model.tables}, "a definition mentions a variable that has no table or value")
    for var, table in model.tables.items():
        target = signature(var.sort)[1]
        for row in table.values():
            require(len(row) == model.width(target), "a row has the wrong number of coordinates")
            for coordinate in row:
                require(not coordinate.free and not coordinate.loose, "a value is not closed")
                found = signature(coordinate.sort)[1]
                require(found == INTEGER if target == INTEGER else found in SCALARS, "a value is of the wrong sort")

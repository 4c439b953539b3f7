"""Giving a tree its meaning: names are looked up, sorts are checked, and notation is written out as kernel terms.

Each file adds one kind of notation to the class of the file before it: core, algebra, chance, letters, calls, rows,
relations, ranges, binders, orders, properties.
"""

from .properties import Properties


class Reader(Properties):
    """A subclass may read more freely through `unknown`, `undeclared`, `doubt` and `is_function`."""

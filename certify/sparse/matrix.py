"""Reading a matrix exactly, from .npy or from text as R, pandas, numpy or a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from certify.kernel.finite.design import MAX_COLUMNS, MAX_ENTRIES
from certify.language.errors import InputError

MAX_BYTES = 128 * 2**20
MAX_PLACES, MAX_DIGITS = 400, 100  # after and before the decimal point
NUMBER = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eEdD]([+-]?\d{1,6}))?", re.ASCII)
COMMENT = re.compile(r"\s*(#(\s|$)|#(?!N/A|\S+[!?])[^,;\t]*$|sep=.$)")  # but #N/A and #REF! are cells
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "-", "?"})
INDEX_NAMES = frozenset({"", "unnamed: 0", "...1", "index", "id", "row", "rowname", "rownames", "obs"})
LABEL_NAMES = frozenset({"sample", "samples", "name", "label", "subject", "patient", "gene", "case", "date", "time"})


@dataclass(frozen=True)
class Matrix:
    """Its entries are rows[i][j]/denominator."""

    name: str
    rows: list[list[int]]
    denominator: int
    columns: tuple[str, ...] = ()  # from the header, if there is one
    notes: tuple[str, ...] = ()  # how the file was read


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_matrix(path: str | Path, header: bool | None = None, row_names: bool | None = None) -> Matrix:
    """`header` and `row_names` say whether a text file has them; by default that is detected."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the file is larger than {MAX_BYTES >> 20} MB", str(path))
        if path.suffix.lower() == ".npy":
            return _read_npy(path)
        return parse_matrix(path.read_text(encoding="utf-8-sig"), str(path), header, row_names)
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text", str(path), fix="save it as CSV UTF-8, or as .npy") from None
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", str(path)) from None


def _check_shape(n: int, d: int, name: str) -> None:
    if not n * d:
        raise InputError("the file holds no numbers", name)
    if d > MAX_COLUMNS or n * d > MAX_ENTRIES:
        raise InputError(f"{n} x {d} is past the limit of {MAX_COLUMNS} columns and {MAX_ENTRIES} entries", name)


def _read_npy(path: Path) -> Matrix:
    import numpy as np

    name = str(path)
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # never unpickles, and reads no data yet
    except Exception:  # numpy's header parser raises many kinds
        raise InputError("this is not a .npy file of numbers", name, fix="write it with numpy.save") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(f"expected a real matrix, but found {array.dtype} of shape {array.shape}", name)
    _check_shape(array.shape[0], array.shape[1], name)
    sizes = np.abs(array.astype(np.longdouble))
    for i, j in np.argwhere(~(sizes < 10.0**MAX_DIGITS) | (sizes > 0) & (sizes < 5e-324))[:1]:
        raise InputError(f"row {i + 1}, column {j + 1} is {array[i, j]}, which is missing or out of range", name)
    ratios = [[x.as_integer_ratio() for x in row] for row in array.tolist()]
    denominator = max(q for row in ratios for _, q in row)  # all are powers of 2
    return Matrix(name, [[p * (denominator // q) for p, q in row] for row in ratios], denominator)


def _numeric(cell: str) -> bool:
    return NUMBER.fullmatch(cell.replace(",", ".")) is not None


def _is_name(cell: str) -> bool:
    return not _numeric(cell) and cell.lower() not in MISSING and any(c.isalpha() for c in cell)


def _are_names(cells: list[str]) -> bool:
    return any(map(_is_name, cells)) and not any(map(_numeric, cells))


def _counts(cells: list[str], starts: tuple[int, ...] = (0, 1)) -> bool:
    return any(cells == [str(start + i) for i in range(len(cells))] for start in starts)


def _split(text: str, name: str, notes: list[str]) -> tuple[list[Row], str]:
    """The rows that hold anything, and their delimiter."""
    lines = ["" if COMMENT.match(line) else line for line in re.split(r"\r\n?|\n", text)]
    last = [re.sub(r'"[^"]*"', "", line).strip(" ") for line in lines if line.strip()][-5:]  # clear of any title
    delimiter = max(";\t,| ", key=lambda mark: 2 * sum(mark in line for line in last) > len(last))
    if not any(delimiter in line for line in last):
        delimiter = ","
    if delimiter == " ":
        lines = [line.strip() for line in lines]
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip().replace("−", "-") for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"the table cannot be read: {error}", name, reader.line_num) from None
    if empty := [row.line for row in rows if len(row.cells) > 1 and not any(row.cells)]:
        notes.append(f"Rows of empty cells were skipped: {len(empty)}, the first on line {empty[0]}.")
    return [row for row in rows if any(row.cells)], delimiter


def _values(cells: list[str]) -> list[float]:
    return [float(cell.lower().replace(",", ".").replace("d", "e")) for cell in cells if _numeric(cell)]


def _stands_apart(cells: list[str], body: list[list[str]]) -> bool:
    """Whether numbers look like the names of columns, as years or wavelengths do, and unlike the rows below them."""
    top, below = _values(cells), [abs(value) for row in body for value in _values(row)]
    if len(top) < max(len(cells), 2) or not below or len(set(top)) < len(top):
        return False
    in_order = top in (sorted(top), sorted(top, reverse=True))
    far_larger = min(map(abs, top)) > 3 * max(below)
    whole = all(cell.isdigit() for cell in cells) and all(not value.is_integer() for value in below if value)
    steps = {round(b - a, 9) for a, b in pairwise(top)}
    evenly_spaced = len(top) > 3 and len(steps) == 1 and not all(value.is_integer() for value in below)
    return in_order and len(body) > 1 and (far_larger or evenly_spaced or (whole and len(top) > 2))


def _has_header(rows: list[Row], name: str) -> bool:
    line, (corner, *rest) = rows[0]
    body, first = [row.cells for row in rows[1:]], [row.cells[0] for row in rows[1:]]
    if _are_names(rest or [corner]) and not _numeric(corner):
        return True
    labelled = bool(body) and (_counts(first) or _are_names(first))
    if corner.lower() in INDEX_NAMES and (labelled or _counts(rest, (0,))):
        return True
    skip = int(_is_name(corner))  # the rows' names
    titled = labelled and corner.lower() in LABEL_NAMES and all(map(_numeric, rest))
    apart = _stands_apart(rows[0].cells[skip:], [cells[skip:] for cells in body])
    if titled or (apart and not _counts([corner, *rest], (0,))):
        raise InputError("this row may name the columns, or be data", name, line, fix="pass --header or --no-header")
    if not _counts([corner, *rest], (0,)):
        return False
    # pandas numbers its columns 0, 1, 2, ... unless they have names.
    if any(re.search(r"[.,]", cell) for cells in body for cell in cells):
        return True
    if len(rest) > 1:
        raise InputError("this row may number the columns, or be data", name, line, fix="pass --header or --no-header")
    return False


def _decimal_comma(rows: list[Row], skip: int, delimiter: str) -> bool:
    """Whether a comma is the decimal mark. If it may separate thousands, its cell is refused later."""
    cells = [cell for row in rows for cell in row.cells[skip:] if "," in cell]
    return bool(cells) and (delimiter == ";" or not all(re.fullmatch(r"[+-]?[1-9]\d?\d?(,\d{3})+.*", c) for c in cells))


def _number(cell: str, comma: bool) -> tuple[int, int]:
    """An integer and its number of decimal places. Raises ValueError with what is wrong."""
    if cell.lower() in MISSING:
        raise ValueError("is missing" + f" (`{cell}`)" * bool(cell))
    if comma and "." in cell and _numeric(cell):
        raise ValueError(f"holds `{cell}`, with a decimal point, but other cells have a decimal comma")
    match = NUMBER.fullmatch(cell.replace(",", ".") if comma else cell)
    if match is None:
        doubt = "has a comma that may separate thousands" if re.fullmatch(r"[+-]?\d[\d,.]*,[\d.]+", cell) else ""
        raise ValueError(f"holds `{_shown(cell)}`, which {doubt or 'is not a number'}")
    sign, whole, fraction, exponent = match.groups("")
    fraction = fraction.rstrip("0")
    places = len(fraction) - int(exponent or 0)
    if places > MAX_PLACES or len((whole + fraction).lstrip("0")) - places > MAX_DIGITS or len(cell) > 1000:
        raise ValueError(f"is past the limit of {MAX_DIGITS} digits before the point and {MAX_PLACES} after it")
    return int(f"{sign}0{whole}{fraction}"), places


def _shown(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text[:60])


def _trimmed(rows: list[Row], notes: list[str]) -> list[Row]:
    """Without the title lines and the empty columns on the right that a spreadsheet adds."""
    width = max((max(j for j, cell in enumerate(row.cells) if cell) + 1 for row in rows), default=0)
    if all(len(row.cells) > width for row in rows):
        notes.append(f"The empty cells after column {width} were skipped.")
    titles = 0
    while width > 1 and _is_name(rows[titles].cells[0]) and not any(rows[titles].cells[1:]):
        notes.append(f"Line {rows[titles].line} was skipped as a title.")
        titles += 1
    return [Row(row.line, row.cells[:width]) for row in rows[titles:]]


def parse_matrix(text: str, name: str, header: bool | None = None, row_names: bool | None = None) -> Matrix:
    notes: list[str] = []
    rows, delimiter = _split(text, name, notes)
    rows = _trimmed(rows, notes)
    _check_shape(len(rows), 1, name)
    names: list[str] = []
    if _has_header(rows, name) if header is None else header:
        (line, names), *rows = rows
        _check_shape(len(rows), 1, name)
        notes.append(f"Line {line} was read as the header.")
        if all(len(row.cells) == len(names) + 1 for row in rows):  # R's write.table has no cell above the row names
            names = ["", *names]
    first = [row.cells[0] for row in rows]
    if row_names is None:
        named = _are_names(first) and len(rows[0].cells) > 1
        row_names = named or (bool(names) and names[0].lower() in INDEX_NAMES)
        if not row_names and len(rows) > 3 and _counts(first):
            notes.append("The first column counts the rows, and was read as data; --row-names drops it.")
    if row_names:
        notes.append("The first column was read as row names.")
        if len(rows) > 1 and first[-1].lower() in ("total", "totals", "sum"):
            raise InputError("this row holds totals, and not an observation", name, rows[-1].line, fix="delete it")
    skip, width = int(row_names), len(names or rows[0].cells)
    _check_shape(len(rows), width - skip, name)
    comma, numbers = _decimal_comma(rows, skip, delimiter), []
    for i, (line, cells) in enumerate(rows, 1):
        if any(cells[width:]):
            raise InputError(f"row {i} has {len(cells)} cells, where {width} are expected", name, line)
        for j in range(skip, width):
            try:
                numbers.append(_number(cells[j] if j < len(cells) else "", comma))
            except ValueError as fault:
                place = f"row {line}" + f" (data row {i})" * (i != line) + f", column {j + 1}"
                place += f" (`{_shown(names[j])}`)" if names and names[j] else ""
                fix = "write a plain decimal there, or delete its row or column"
                fix += "; if this row is a header, pass --header" * (i == 1 and not names)
                raise InputError(f"{place} {fault}", name, line, fix=fix) from None
    places, d = max(0, *(p for _, p in numbers)), width - skip
    scales = {p: 10 ** (places - p) for p in {p for _, p in numbers}}
    entries = [[x * scales[p] for x, p in numbers[at : at + d]] for at in range(0, len(numbers), d)]
    return Matrix(name, entries, 10**places, tuple(map(_shown, names[skip:])), tuple(notes))

"""One matrix, as each program saves it."""

from fractions import Fraction

import numpy as np
import pytest

from certify.language.errors import InputError
from certify.sparse.matrix import parse_matrix, read_matrix

EXPECTED = [[Fraction(3, 2), -2, Fraction(1, 10)], [0, Fraction(1, 4), 1200]]


def entries(matrix):
    return [[Fraction(x, matrix.denominator) for x in row] for row in matrix.rows]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,0.1\n0,0.25,1200",
        "\ufeffa,b,c\r\n1.5,-2,.1\r\n\r\n0,+0.25,1.2e3\r\n",
        '"","a","b","c"\n"1",1.5,-2,0.1\n"2",0,0.25,1200\n',  # R: write.csv
        '"";"a";"b";"c"\n"1";1,5;-2;0,1\n"2";0;0,25;1200\n',  # R: write.csv2
        '"a" "b" "c"\n"1" 1.5 -2 0.1\n"2" 0 0.25 1200\n',  # R: write.table
        ",0,1,2\n0,1.5,-2,0.1\n1,0,0.25,1200\n",  # pandas
        "0,1,2\n1.5,-2,0.1\n0,0.25,1200\n",  # pandas, index=False
        ",0,1,2\n17,1.5,-2,0.1\n4,0,0.25,1200\n",  # pandas, after shuffling
        ",2020,2021,2022\nnorth,1.5,-2,0.1\nsouth,0,0.25,1200\n",
        "Unnamed: 0,a,b,c\n0,1.5,-2,0.1\n1,0,0.25,1200\n",
        "# a b c\n1.500e+00  -2.000e+00 1.000e-01\n 0.000e+00 2.500e-01 1.200e+03\n",  # numpy.savetxt
        'gene\t"dose, mg"\tb\tc\nx\t1.5\t−2\t0.1\ny\t0\t0.25\t1200\n',
        "sep=;\nMy design;;;\n;;;\na;b;c;\n1.5;-2;0.1;\n0;0.25;1200;\n;;;\n",
        'x,"1,5",-2,"0,1"\ny,0,"0,25",1200',
    ],
)
def test_the_same_matrix_is_read(tmp_path, text):
    (tmp_path / "X.csv").write_bytes(text.encode())
    assert entries(read_matrix(tmp_path / "X.csv")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,", "row 2, column 2 is missing"),
        ("1,2\n3", "row 2, column 2 is missing"),
        (",2\n3,4", "row 1, column 1 is missing"),
        (",2\n,4", "row 1, column 1 is missing"),
        ("NA,NA\n3,4", "row 1, column 1 is missing"),
        ("1,abc\n3,4", "row 1, column 2 holds `abc`, which is not a number"),
        ("abc,2\n3,4", "row 1, column 1 holds `abc`"),
        ("1,2\nabc,4", "row 2, column 1 holds `abc`"),
        ("1 2\n#N/A 4", "row 2, column 1 is missing"),
        ("a,b\n1,2\n3,NA", r"row 3 \(data row 2\), column 2 \(`b`\) is missing \(`NA`\)"),
        ("1,2\n3,inf", "not a number"),
        ("1,2\n3,1_0", "not a number"),
        ("1,2\n3,4,5", "row 2 has 3 cells, where 2"),
        ('1,"1,200"\n3,4', "may separate thousands"),
        ("1,5;1.200\n3;4", "other cells have a decimal comma"),
        ("0,1,2\n3,4,5", "--header or --no-header"),
        ("x,1,2\nTotal,1,2", "totals"),
        ("1,1e999999", "past the limit"),
        ("1,1e-999999", "past the limit"),
        (",".join("1" * 2001), "past the limit"),
        ("", "no numbers"),
        ("a,b\n", "no numbers"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_matrix(text, "X.csv")


def test_flags_settle_what_is_ambiguous():
    assert parse_matrix("0,1,2\n3,4,5", "X", header=True).rows == [[3, 4, 5]]
    assert parse_matrix("0,1,2\n3,4,5", "X", header=False, row_names=True).rows == [[1, 2], [4, 5]]
    assert parse_matrix("id,a\n3,4", "X", row_names=False).rows == [[3, 4]]


def test_whatever_is_left_out_is_noted():
    assert parse_matrix("Title\n,a,b,\n,,,\nx,1,2,", "X").notes == (
        "Rows of empty cells were skipped: 1, the first on line 3.",
        "Line 1 was skipped as a title.",
        "Line 2 was read as the header.",
        "The first column was read as row names.",
    )
    assert "after column 2" in parse_matrix("1,2,\n3,4,", "X").notes[0]
    assert "--row-names" in parse_matrix("1,5\n2,7\n3,1\n4,2", "X").notes[0]


@pytest.mark.parametrize("dtype", [np.float64, np.float32, ">f8", np.int8, bool])
def test_npy_entries_are_their_exact_binary_values(tmp_path, dtype):
    array = np.asfortranarray(np.array([[0.1, -2], [3, 0]]).astype(dtype))
    np.save(tmp_path / "X.npy", array)
    assert entries(read_matrix(tmp_path / "X.npy")) == [[Fraction(x) for x in row] for row in array.tolist()]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[1, np.nan]]), "row 1, column 2 is nan"),
        (np.ones(3), "expected a real matrix"),
        (np.ones((2, 2), complex), "expected a real matrix"),
        (np.array([[{}]], object), "not a .npy file of numbers"),
    ],
)
def test_a_bad_npy_file_is_refused(tmp_path, array, message):
    np.save(tmp_path / "X.npy", array)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / "X.npy")


@pytest.mark.parametrize(("name", "message"), [("X.csv", "not UTF-8"), ("X.npy", "not a .npy"), ("Y", "cannot read")])
def test_an_unreadable_file_is_refused(tmp_path, name, message):
    for written in ("X.csv", "X.npy"):
        (tmp_path / written).write_bytes("1,2".encode("utf-16"))
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / name)


BODY = ["0.5,-1.2,0.3", "-0.7,0.4,1.5", "1.3,0.8,-0.6"]


@pytest.mark.parametrize("corner", ["sample,", "wavelength,", ""])
def test_a_header_of_numbers_is_not_taken_for_data(corner):
    rows = [f"{name},{row}" if corner else row for name, row in zip("ABC", BODY, strict=True)]
    text = "\n".join([f"{corner}400,410,420", *rows])
    with pytest.raises(InputError, match="may name the columns"):
        parse_matrix(text, "X")
    assert parse_matrix(text, "X", header=True).columns == ("400", "410", "420")
    assert len(parse_matrix(text, "X", header=False).rows) == 4


def test_a_first_row_like_the_others_is_data():
    assert len(parse_matrix("\n".join(f"{name},{row}" for name, row in zip("ABC", BODY, strict=True)), "X").rows) == 3

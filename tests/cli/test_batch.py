"""Batches: their lines, their answers, and carrying on after a kill."""

import io
import json

import pytest

from certify.batch.answers import certificate_name
from certify.batch.lines import MAX_LINE, Line, read_claim, read_id, read_lines
from certify.batch.resuming import open_answers, skip_answered
from certify.language import InputError, parse_claim

PLAIN = '{"id": "a", "vars": {"x": "real"}, "assume": ["x > 1"], "claim": "x > 0"}'


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        '{"vars": {"x": " Real"}, "assume": "x > 1", "claim": "x > 0"}',
        '{"Claim ": "x > 0", "ASSUME": ["x > 1"], "vars": null, "truth": false, "origin": "a note"}',
        r'{"assume": ["x \\gt 1"], "claim": "x\n> 0"}',
    ],
)
def test_a_line_as_people_write_it(text):
    assert read_claim(Line(1, text)).claim == parse_claim("x > 0", ["x > 1"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN[:-1], "not JSON"),
        (f"[{PLAIN}]", "JSON array"),
        ("7", "not an object"),
        ('{"id":' + "[" * 100_000, "nests too deeply"),
        ('{"claim": 1}', "`claim` must be a formula"),
        ('{"claim": "x > 0", "assume": [1]}', "list of formulas"),
        ('{"claim": "x > 0", "vars": ["x"]}', "`vars` must map"),
        ('{"claim": "x > y", "vars": {"x": "real"}}', "(?s)`y` is not declared.*add it to `vars`"),
        ('{"claim": "x > 0", "assumptions": ["x > 1"]}', "did you mean 'assume'"),
        ('{"claim": "x > 0", "variables": {"x": "integer"}}', "did you mean 'vars'"),
        ('{"claim": "x > 0", "where": "x > 1"}', "'where' is not read"),
        ('{"claim": "x > 0", "assume": ["x < 5"], "such that": "x > 1"}', "'such that' is not read"),
        ('{"claim": "n > 0", "vars": {"n": "real"}, "ints": ["n"]}', "'ints' is not read"),
        ('{"claim": "1 > 0", "claim": "0 > 1"}', "two values"),
        (r'{"claim": "x \le 1"}', "backslash twice"),
        (r'{"claim": "\frac12 < 1"}', "backslash twice"),
        (r'{"claim": "\theta < 1"}', "backslash twice"),
        ('{"claim": "\udce9 > 0"}', "not UTF-8"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_a_bad_line_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_claim(Line(1, text))


def test_an_overlong_line_is_refused_and_the_next_keeps_its_number():
    long, after = read_lines(io.StringIO("x" * (3 * MAX_LINE) + f"\n\n{PLAIN}\n"))
    assert after == Line(3, PLAIN)
    with pytest.raises(ValueError, match="at most"):
        read_claim(long)


def test_an_id_comes_back_as_it_was_given():
    texts = ['{"id": 7}', '{"id": "7"}', '{"id": NaN}', "{}", "?"]
    assert [read_id(Line(1, text)) for text in texts] == [7, "7", None, None, None]


@pytest.mark.parametrize(
    ("identifier", "name"),
    [("../../x", "000007-x.json"), ("/", "000007.json"), ("a\0b:c", "000007-a-b-c.json"), (None, "000007.json")],
)
def test_a_certificate_stays_in_its_folder(identifier, name):
    assert certificate_name(Line(7, ""), identifier) == name


MIXED = [
    '{"id": "same", "assume": ["x > -1"], "claim": "log(1 + x) <= x"}',
    "not a claim",
    '{"id": "same", "vars": {"n": "integer"}, "assume": ["n >= 1"], "claim": "2^n >= n^2"}',
    "",
    '{"id": 5, "assume": ["x > 1", "x < 0"], "claim": "x = 5"}',
    '{"id": "../up", "claim": "2*a*b <= a^2 + b^2"}',
]


def test_answers_are_in_order_and_do_not_depend_on_the_jobs(certify, folder):
    (folder / "batch.jsonl").write_text("\r\n".join(MIXED), encoding="utf-8-sig")
    outcomes = []
    for jobs in (1, 2):
        run = certify("prove", "--batch", "batch.jsonl", "--jobs", jobs, "--certificates", "kept")
        assert run.status == 2
        files = {path.name: path.read_bytes() for path in (folder / "kept").iterdir()}
        outcomes.append(([answer | {"seconds": 0} for answer in run.lines], files))
    assert outcomes[0] == outcomes[1]
    assert [(answer["id"], answer["line"], answer["verdict"]) for answer in run.lines] == [
        ("same", 1, "proved"),
        (None, 2, "invalid"),
        ("same", 3, "refuted"),
        (5, 5, "vacuous"),
        ("../up", 6, "proved"),
    ]
    assert len(files) == 4
    assert certify("verify", *(a["certificate"] for a in run.lines if a["verdict"] == "proved")).status == 0


LINES = [Line(number, f'{{"claim": "{number} > 0"}}') for number in (1, 2, 3)]
ANSWERS = [json.dumps({"id": None, "verdict": "proved", "input": line.digest}) + "\n" for line in LINES]


def test_resuming_after_a_cut_at_any_byte(tmp_path):
    whole, path = "".join(ANSWERS), tmp_path / "answers"
    for cut in range(len(whole) + 1):
        path.write_text(whole[:cut])
        lines = iter(LINES)
        done = skip_answered(path, lines).verdicts.total()
        assert done == whole[: cut + 1].count("\n")
        assert (path.read_text(), list(lines)) == ("".join(ANSWERS[:done]), LINES[done:])


@pytest.mark.parametrize("text", [ANSWERS[1], "".join(ANSWERS * 2), "my notes", PLAIN, "[1]\n"])
def test_another_file_is_not_resumed_and_not_changed(tmp_path, text):
    (path := tmp_path / "answers").write_text(text)
    with pytest.raises(InputError, match="not the answer"):
        skip_answered(path, iter(LINES))
    assert path.read_text() == text


def test_two_runs_cannot_write_one_file(tmp_path):
    with open_answers(tmp_path / "answers"), pytest.raises(InputError, match="another run"):
        open_answers(tmp_path / "answers")

"""The JSON, the macros and the directory that holds them."""

import errno
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from certify.audit.results import Constant
from certify.kernel.certificate import verify
from certify.language import parse_term
from certify.report import Audit, to_json, to_macros, write_report


def contents(directory):
    return {str(path.relative_to(directory)): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_json_has_a_check_for_each_link_and_constants_as_formulas(sound):
    (theorem,) = json.loads(json.dumps(to_json(Audit((sound,)))))["theorems"]
    assert (theorem["file"], theorem["verdict"]) == ("sample.proof", "proved")
    assert [(c["line"], c["verdict"]) for c in theorem["checks"] if c["label"] == "small"] == [
        (14, "proved"),
        (15, "proved"),
    ]
    assert theorem["constants"]["C"]["formula"] == "2*half/sqrt(3)"
    assert not parse_term(theorem["constants"]["C"]["value"], {}).free
    assert theorem["constants"]["C"]["decimal"] == "0.57735"


def test_json_gives_the_witness_of_a_refuted_check(slipped):
    checks = {check["label"]: check for check in to_json(slipped)["checks"]}
    assert checks["slip"]["witness"].keys() == {"x", "y"}
    assert checks["slip"]["witness"]["x"] == "1/2"
    assert checks["fine"]["witness"] is None
    assert checks["fallen"]["verdict"] == "conditional" and 6 in checks["fallen"]["uses"]


def test_macros_round_to_the_safe_side(sound):
    third, tiny = parse_term("1/3", {}), parse_term("2/3*10^(-9)", {})
    constants = (
        Constant("C", third, third, direction="minimize"),
        Constant("c₁", tiny, tiny, direction="maximize"),
        Constant("γ", *[parse_term("1/10", {})] * 2, direction="minimize"),
    )
    macros = to_macros(Audit((replace(sound, constants=constants),)))
    assert r"\newcommand{\constC}{\frac{1}{3}}" in macros
    assert r"\newcommand{\constCDecimal}{0.333334} % rounded up" in macros
    assert r"\newcommand{\constcOneDecimal}{6.66666 \times 10^{-10}} % rounded down" in macros
    assert r"\newcommand{\constgammaDecimal}{0.1}" in macros


def test_macros_are_distinct_and_come_only_from_proved_theorems(sound):
    names = re.findall(r"newcommand\{\\(.*?)\}", to_macros(Audit((sound, replace(sound, file="Sample.proof")))))
    assert len(names) == len(set(names)) == 12 and all(name.isalpha() for name in names)
    assert "newcommand" not in to_macros(Audit((replace(sound, verdict="unknown"),)))


def test_constants_that_would_share_a_macro_both_lose_it(sound):
    one, two = (Constant(name, *[parse_term(value, {})] * 2) for name, value in (("c1", "1"), ("c_1", "2")))
    texts = [to_macros(Audit((replace(sound, constants=pair),))) for pair in ((one, two), (two, one))]
    assert sorted(texts[0].splitlines()) == sorted(texts[1].splitlines())
    assert r"{\constcOne}" not in texts[0]


def test_each_theorem_gets_a_certificate_of_its_own(tmp_path, sound, slipped):
    write_report(Audit((replace(sound, file="a/x.proof"), replace(slipped, file="../b/X.proof"))), tmp_path)
    theorems = json.loads((tmp_path / "report.json").read_text())["theorems"]
    assert [t["certificate"] for t in theorems] == ["certificates/x.json", "certificates/X-2.json"]
    assert [verify((tmp_path / t["certificate"]).read_text()).verdict for t in theorems] == ["proved", "refuted"]


def test_the_same_audit_gives_the_same_bytes(tmp_path, slipped):
    write_report(Audit((slipped,)), tmp_path / "a")
    write_report(Audit((replace(slipped, seconds=99),)), tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_only_our_own_stale_certificates_are_removed(tmp_path, sound):
    write_report(Audit((replace(sound, file="old.proof"),)), tmp_path)
    for name in ("notes.txt", "certificates/mine.json"):
        (tmp_path / name).write_text("mine")
    report = json.loads((tmp_path / "report.json").read_text())
    report["certificates"] += ["notes.txt", "certificates/../notes.txt"]
    del report["seal"]
    (tmp_path / "report.json").write_text(json.dumps(report))
    write_report(Audit((sound,)), tmp_path)
    assert sorted(path.name for path in (tmp_path / "certificates").iterdir()) == ["mine.json", "sample.json"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_report(tmp_path, monkeypatch, sound, slipped, failure):
    write_report(Audit((replace(sound, file="old.proof"),)), tmp_path)
    before, write = contents(tmp_path), Path.write_text

    def failing(path, text, **options):
        write(path, text[: len(text) // 2], **options)
        if "report.json" in path.name:
            raise failure

    monkeypatch.setattr(Path, "write_text", failing)
    with pytest.raises(type(failure)):
        write_report(Audit((slipped,)), tmp_path)
    assert contents(tmp_path) == before


def test_a_single_claim_loads_no_heavy_library_and_survives_an_ascii_console():
    script = """
import sys
from certify.audit.results import Answer
from certify.language import parse_claim, parse_term
from certify.report import show
claim = parse_claim("σ < 1")
show(Answer(claim, "refuted", witness={claim.variables[0]: parse_term("sqrt(2)", {})}))
print({"rich", "jinja2", "latex2mathml", "numpy", "sympy", "z3", "certify.search"} & sys.modules.keys())
"""
    environment = {"PYTHONIOENCODING": "ascii", "PYTHONUTF8": "1"}
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment).stdout
    assert r"\u03c3 = sqrt(2) ~ 1.41421" in out and out.endswith("set()\n")

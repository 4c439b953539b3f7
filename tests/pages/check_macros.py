"""The exported macros, compiled by TeX with no package but amsmath and amssymb. `make test-pages` runs this file."""

import re
import subprocess

from certify.cli import main

CONSTANTS = """
fix x, a0 : real
constant c1 = 1/3, c_1' = 2, κ = 10^-9, tiny = exp(-40), big_one = 2^70
constant C = (1 + sqrt(c1))*log(2)/pi + floor(e) + binomial(4, 2) + min(c1, abs(-2)) + erf(1) + gamma(1/2)
constant D(a0) = a0^2 + 1
conclude x^2 + C + D > 0
"""


def test_every_macro_compiles_and_prints_its_number(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = ["odd_name %1.proof", "second^^M.proof"]
    for file in files:
        (tmp_path / file).write_text(CONSTANTS, encoding="utf-8")
    assert main(["check", *files, "--macros", "constants.tex"]) == 0
    macros = re.findall(r"\\newcommand\{(\\\w+)\}", (tmp_path / "constants.tex").read_text(encoding="utf-8"))
    assert len(macros) == 2 * (3 * 6 + 2)
    body = "\n\n".join(f"${macro}$" for macro in macros)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\input{constants}"
    (tmp_path / "main.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    compiled = subprocess.run(
        ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "main.tex"],
        capture_output=True,
        text=True,
    )
    assert compiled.returncode == 0, compiled.stdout
    assert "0.333333" in subprocess.run(["pdftotext", "main.pdf", "-"], capture_output=True, text=True).stdout


def test_the_example_paper_compiles(tmp_path, request):
    paper = request.config.rootpath / "examples/paper/sgd.tex"
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", paper]
    compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout

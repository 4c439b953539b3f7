"""Reading proof files: layout, located errors, imports and limits."""

import random
import re

import pytest

from certify.bundled import LIBRARY
from certify.kernel.printing import show
from certify.language import InputError
from certify.language.modules import bundled_library, library_modules, read_file, read_text
from certify.language.outline import walk

CLEAN = """theorem "A bound"   # a comment
  > Prose with # and "quotes; and more.
fix n : integer
fix x, sigma : real
assume positive: x > 0, n >= 1

step "Bound it"
  > First line.
  > Second line.
  let t = 2*n*x
  cite tail: sigma <= t from "A book; page #3"
  have chain: sigma <= t
                    < t + 1
                    > 0
conclude sigma < 3*n*x
"""


def stated(text):
    return [(line.kind, show(line.formula)) for line in read_text(text).theorem.statement.lines]


def test_a_file_is_read():
    outline = read_text(CLEAN).theorem
    assert outline.prose == 'Prose with # and "quotes; and more.'
    assert [item.prose for item in outline.items if item.kind == "step"] == ["First line.\nSecond line."]
    assert [(i.line, i.label, i.link) for i in outline.items if i.kind == "have"] == [
        (12, "chain", 0),
        (13, "chain", 1),
        (14, "chain", 2),
    ]
    assert outline.statement.lines[2].source == "A book; page #3"
    assert stated(CLEAN)[5] == ("have", "2*n*x + 1 > 0")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: re.sub("(?m)^ +", "", text),
        lambda text: re.sub("(?m)^", "    ", text),
        lambda text: text.replace('"A bound"', "“A bound”").replace("<=", "≤").replace("*", "·"),
        lambda text: text.replace("x > 0, ", "x > 0,\n  ").replace(" from", "\n    from").replace("2*n", "2*\n n"),
        lambda text: text.replace("let t = 2*n*x", r"let t = 2nx \cdot{}".replace(r"nx \cdot{}", r"\cdot n \cdot x")),
        lambda text: text.replace("sigma <= t\n", "\\sigma \\le t\n").replace("< t + 1", r"\lt t + 1"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(saved, tmp_path):
    path = tmp_path / "saved.proof"
    path.write_bytes(saved(CLEAN).encode())
    assert [(line.kind, show(line.formula)) for line in read_file(path).theorem.statement.lines] == stated(CLEAN)


def test_a_chain_in_latex_keeps_its_lines():
    text = "fix x, sigma\nhave a: \\frac{x}{2} \\le \\sigma\n   \\le \\sqrt{x} \\\\\n  &= x^{1/2}\n"
    assert [(item.line, show(item.written)) for item in read_text(text).theorem.items] == [
        (2, "x/2 <= sigma"),
        (3, "sigma <= sqrt(x)"),
        (4, "sqrt(x) = x^(1/2)"),
    ]


def test_keywords_can_be_variables():
    text = "fix gap, step, by\nassume gap > 0 and\n  step > 0\nhave (1 +\n  gap*step) > by"
    assert stated(text) == [("assume", "gap > 0 and step > 0"), ("have", "1 + gap*step > by")]


@pytest.mark.parametrize(
    ("text", "place", "message", "fix"),
    [
        ("fix x\nhav x > 0", (2, 1), "cannot start with `hav`", "`have`"),
        ("fix x\nHave x > 0", (2, 1), "cannot start with `Have`", "`have`"),
        ("fix delta\nhave detla > 0", (2, 6), "not declared", "`delta`"),
        ("have y > 0", (1, 6), "not declared", "fix y"),
        ("fix n : int\nhave n > 0", (1, 9), "no sort `int`", "integer"),
        ("fix x y\nhave x > 0", (1, 7), "expected `,` or `:`", "fix x, y"),
        ("fix x\nfix x", (2, 5), "already declared", "another name"),
        ("fix x\nhave a: x = x\nhave a: x = x", (3, 6), "already in use", "another"),
        ("fix x\nhave (x > 0\nhave x = x", (2, 6), "never closed", ")"),
        ("fix x\nhave x >\nhave x = x", (2, 9), "found the end", ""),
        ("fix x\ncite x > 0", (2, 11), "source", "from"),
        ("fix x\ncite x > 0 from Smith", (2, 17), "double quotes", '"'),
        ('fix x\nhave x > 0 from "Smith"', (2, 12), "no source", "cite"),
        ("fix x\nhave x = x by later\nhave later: x = x", (2, 15), "no earlier fact", ""),
        ("fix x\nhave x = x\n  > some prose", (3, 10), "operator is missing", "directly under `step`"),
        ("fix x\nassume x in 0..10", (2, 10), "gives a range only", "a <= x <= b"),
        ("fix x\nhave eq-1: x = x", (2, 6), "a label is one name", "eq_1"),
        ("constant C : integer", (1, 10), "a real number", "remove"),
        ("theorem Untitled\nhave 1 = 1", (1, 9), "double quotes", ""),
        ('theorem "A"\ntheorem "B"', (2, 1), "one theorem", "step"),
        ("constant C\nminimize c\nhave C > 0", (2, 10), "not a constant", "`C`"),
        ("fix x\nconstant C = x\nhave C > 0", (2, 14), "depends on `x`", "C(x)"),
        ("fix x\nhave x = x\n  assume x > 0", (3, 10), "not a hypothesis", "indentation"),
        ("fix x\ntake x", (2, 1), "cannot stand here", "exists"),
        ("fix x\nhave x = x\n  take x", (3, 8), "not an `exists`", ""),
        ("have forall t > 0: t > 0\n  induction t", (2, 13), "not an integer", "integer"),
        ("lemma a(x): x = x\nlemma a(x): x >= x", (2, 1), "already a lemma", "rename"),
        ("lemma a(x): x = x\nhave 1 = 1 by a(1, 2)", (2, 20), "too many", ""),
        ("fix y\nlemma a(x): x = y", (2, 17), "not declared", ""),
        ("lemma a(x): x = x by a", (1, 22), "no earlier fact or lemma", ""),
        ("rewrite lemma a(x): x > 0 => |x| = x", (1, 1), "no hypothesis", "routine"),
        ("symbol KL : real", (1, 1), "only the bundled library", "fix"),
        ("import vector", (1, 8), "no module", "`vectors`"),
        ("import base\nfix u : vec\nhave u > 0", (3, 8), "does not apply to vec", "norms"),
        ("fix f, g : real -> real\nhave f = g", (2, 8), "does not apply", "values"),
        ("fix x, y\nassume x > 0\ninstance x = 1", (3, 1), "no value for y", ""),
        ("fix x\ninstance x = 1\nassume x > 1", (2, 1), "must come after", "move"),
        ("fix x\nhave x \\le \\frac{x}", (2, 0), "", ""),
        ("# nothing\n", (0, 0), "nothing to check", "have"),
    ],
)
def test_errors_give_place_cause_and_fix(text, place, message, fix):
    with pytest.raises(InputError) as caught:
        read_text(text, "f.proof")
    error = caught.value
    assert (error.file, error.line) == ("f.proof", place[0]) and place[1] in (0, error.column)
    assert message in error.message and fix in error.fix


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "wide.proof").write_text(CLEAN, encoding="utf-16")
    (tmp_path / "latin.proof").write_text('theorem "Hölder"', encoding="latin-1")
    for name, message in [
        ("wide.proof", "not UTF-8"),
        ("latin.proof", "not UTF-8"),
        ("none", "cannot read"),
        ("", "cannot"),
    ]:
        with pytest.raises(InputError, match=message):
            read_file(tmp_path / name)


def test_imports(tmp_path):
    (tmp_path / "a.proof").write_text("define twice(x) = 2*x\nlemma even(x): twice(x) = x + x")
    (tmp_path / "b.proof").write_text("import a")
    (tmp_path / "c.proof").write_text("import a, b\nconclude twice(1) = 2 by even")
    proof = read_file(tmp_path / "c.proof")
    assert [path.name for path in proof.imports] == ["a.proof", "b.proof"]
    assert [hint.lemma.name for item in walk(proof.theorem.items) for hint in item.hints] == ["even"]
    (tmp_path / "a.proof").write_text("import c")
    with pytest.raises(InputError, match="cycle: c -> a -> c"):
        read_file(tmp_path / "c.proof")
    (tmp_path / "a.proof").write_text("import a")
    with pytest.raises(InputError, match="cycle: a -> a"):
        read_file(tmp_path / "a.proof")


def test_limits(tmp_path):
    for depth in range(50):
        (tmp_path / f"m{depth}.proof").write_text(f"import m{depth + 1}")
    with pytest.raises(InputError, match="imports may nest"):
        read_file(tmp_path / "m0.proof")
    doubling = "fix x0\n" + "".join(f"let x{i + 1} = x{i}*x{i}\n" for i in range(700))
    for text, message in [
        ("have " + "(" * 100_000, "characters"),
        ("have " + "(" * 1000, "nest"),
        ("#" * 6_000_000, "characters"),
        ("".join(f"{' ' * depth}have 1 = 1\n" for depth in range(100)), "blocks may nest"),
        (doubling, "nest at most 600"),
    ]:
        with pytest.raises(InputError, match=message):
            read_text(text)


def test_only_the_bundled_library_is_trusted():
    trusted = {reference.name for reference in bundled_library().lemmas.values()}
    assert trusted == {lemma.name for module in library_modules() for lemma in module.lemmas if lemma.source}
    assert "fano" in trusted


def test_a_lemma_states_the_same_with_and_without_its_proof():
    for lemma in (lemma for module in library_modules() for lemma in module.lemmas):
        assert lemma.outline.statement.lines[-1].formula is lemma.formula, lemma.name


def test_the_library_prints_and_is_read_back():
    base = read_file(LIBRARY / "base.proof")
    for lemma in base.lemmas:
        again = read_text(f"import base\nlemma again: {show(lemma.formula)}").lemmas[0]
        assert again.formula.plain is lemma.formula.plain, lemma.name


def test_damaged_files_are_read_or_refused_with_a_place():
    rng, refused = random.Random(4), 0
    sample = CLEAN + (
        "constant c(x) > 0\nlemma l(f : integer -> real): forall m in 1..3: f(m) = f(m)\n  induction m\n"
        "have exists k : integer: k > x by l(fun i: i)\n  obtain j in 1..n with a: j > 0\n  case j > 1\n    take j\n"
        '  case otherwise\ninstance n = 1, x = 1, sigma = 0\ngap "g"\n  fix y\n  refute y > 0 at y = 0\n'
    )
    read_text(sample)
    pieces = re.findall(r"\w+|\s+|.", sample)
    for _ in range(700):
        damaged = list(pieces)
        for _ in range(rng.randint(1, 2)):
            damaged[rng.randrange(len(pieces))] = rng.choice([rng.choice(pieces), rng.choice(pieces), "", "\\", "{"])
        try:
            read_text("".join(damaged))
        except InputError as error:
            assert error.line >= 1
            refused += 1
    assert refused > 350

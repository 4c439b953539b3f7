"""The numbers behind the decimals and plots, and the dependency graph."""

import math
import random
from itertools import combinations

import pytest

from certify.audit.results import Check
from certify.kernel.terms import number
from certify.language import parse_claim, parse_term
from certify.numeric.digits import decimal
from certify.report import Audit, graph, plots, to_html
from certify.report.chart import Chart, Series, svg


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sqrt(64 + 8/log(2))", math.sqrt(64 + 8 / math.log(2))),
        ("log2(10) + erf(1)*erfc(1/2)", math.log2(10) + math.erf(1) * math.erfc(0.5)),
        ("binomial(30, 12) + factorial(9) + binomial(2, 5)", math.comb(30, 12) + math.factorial(9)),
        ("gamma(1/2)*atan(2)/tanh(e)", math.sqrt(math.pi) * math.atan(2) / math.tanh(math.e)),
        ("(-2)^3 + 0^0 + 0^(1/2) + floor(pi) + ceil(-pi) + min(1, 2) + max(1, |-3|)", -3),
        ("sum(sum(i*j, j, 1, i), i, 1, 3) + sum(i, i, 5, 1)", 25),
        ("binomial(1e100, 2)", 5e199),
        ("(1 + 1e-60)^(1e60)", math.e),
    ],
)
def test_decimals_agree_with_the_standard_library(text, value):
    assert float(decimal(parse_term(text, {}), 12)) == pytest.approx(value, rel=1e-11)


@pytest.mark.parametrize(
    "text", ["1/0", "log(-1)", "(-8)^(1/3)", "gamma(-1/2)", "9^9^9^9", "exp(1e30)", "sum(sum(1, j, 1, 999), i, 1, 999)"]
)
def test_what_is_undefined_or_out_of_reach_has_no_decimal(text):
    assert decimal(parse_term(text, {})) is None


def plotted(claim, assumptions, mark, integers=(), **point):
    claim = parse_claim(claim, assumptions, integers=integers)
    values = {var: parse_term(point[var.name], {}) for var in claim.variables}
    return plots.charts(claim.goal, claim.assumptions, values, mark)


def test_a_plot_shades_just_where_the_step_fails():
    sides, slack = plotted("x^2 >= x", ["x >= 0"], "witness", x="1/2")
    left, right = sides.series
    assert min(left.xs) >= 0 and sides.mark == (0.5, "witness")
    assert left.ys == pytest.approx([x * x for x in left.xs]) and right.ys == pytest.approx(right.xs)
    assert sides.shaded[0] == pytest.approx((0, 1), abs=0.05) and len(sides.shaded) == 1
    assert slack.series[1].ys == pytest.approx([x * x - x for x in left.xs])


def test_an_integer_is_plotted_at_integers_within_the_assumptions():
    sides, _ = plotted("(1 + pi^2/3)*K <= 5*sqrt(K*T*log(T))", ["2 <= K <= T"], "witness", "KT", K="2", T="2")
    assert sides.x_label == "T" and sides.series[0].xs[:3] == (2, 3, 4) and sides.shaded == ((2, 2),)


def test_no_plot_shows_a_proved_step_failing_or_a_point_beyond_floats():
    assert plotted("x^2 >= x", [], "", x="2") == []
    assert plotted("log(x) <= 1000", [], "witness", x="1e500") == []


def test_a_chart_of_flat_and_missing_values_has_only_finite_coordinates():
    series = Series((), (1, 2, 3, 4), (5, math.nan, 5, 5), "first")
    picture = svg(Chart((), "x", "y", (series,)), "")
    assert "nan" not in picture and picture.rpartition(' d="')[2].count("M") == 2


def test_the_graph_shows_what_a_false_step_takes_down(slipped):
    drawing = graph.layout(slipped)
    nodes = {node.label: node for node in drawing.nodes}
    assert [edge.source.label for edge in drawing.edges if edge.broken] == ["slip"]
    assert nodes["slip"].line in nodes["fallen"].rests_on - nodes["main"].rests_on


def test_a_dependency_passes_through_a_definition_and_a_block(of_checks):
    block = Check("have", 3, "proved", children=(Check("have", 4, "conditional", uses=(2,)),))
    nodes = graph.dependencies(of_checks(Check("have", 1, "refuted"), Check("let", 2, "proved", uses=(1,)), block))
    assert [(node.line, node.verdict, node.rests_on) for node in nodes] == [
        (1, "refuted", set()),
        (3, "conditional", {1}),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_nodes_never_overlap_and_lie_below_what_they_use(of_checks, seed):
    rng = random.Random(seed)
    checks = [
        Check("have", line, "proved", label="x" * rng.randint(0, 25), uses=tuple(rng.sample(range(line), min(line, 2))))
        for line in range(1, 40)
    ]
    drawing = graph.layout(of_checks(*checks))
    for a, b in combinations(drawing.nodes, 2):
        assert a.y != b.y or abs(a.x - b.x) >= (a.width + b.width) / 2
        assert a.line not in b.rests_on or a.y < b.y
    assert all(node.width / 2 <= node.x <= drawing.width - node.width / 2 for node in drawing.nodes)


def test_a_large_graph_keeps_the_fault_and_counts_the_rest(of_checks):
    checks = [Check("have", n, "refuted" if n == 1 else "conditional", number(n), uses=(n - 1,)) for n in range(1, 301)]
    drawing = graph.layout(of_checks(*checks))
    assert drawing.nodes[0].verdict == "refuted" and drawing.omitted == 300 - graph.MAX_NODES


def test_every_link_of_the_page_has_one_target(page, sound, slipped):
    parsed = page(to_html(Audit((sound, slipped))))
    ids = parsed.values("id")
    assert len(ids) == len(set(ids))
    assert {"#t1", "#t2-6"} <= set(parsed.values("href")) <= {f"#{name}" for name in ids}
    assert {"chart", "graph"} <= set(parsed.values("class"))


def test_statements_that_share_a_line_share_a_node_and_an_anchor(page, of_checks):
    first, second = Check("have", 1, "refuted", label="a"), Check("have", 1, "conditional", label="b", uses=(1,))
    theorem = of_checks(first, second, Check("conclude", 2, "conditional", uses=(1,)))
    assert [(edge.source.label, edge.broken) for edge in graph.layout(theorem).edges] == [("a, b", True)]
    assert page(to_html(Audit((theorem,)))).values("id") == ["t1", "t1-1", "t1-2"]

"""The search for small models: it refutes each false step, and none of the true ones beside them."""

import pytest

from certify.kernel.logic.theorem import check_point
from certify.language import parse_claim
from certify.search.methods.deciding import closed_prover
from certify.search.models import Finder
from certify.search.variants import reversed_relation, variants

SORTS = {"u": "vec", "v": "vec", "A": "mat", "B": "mat", "f": "vec -> real", "X": "random real", "Y": "random real"}
SORTS |= {"a": "integer -> real", "n": "integer", "L": "real", "F": "event"}
# Each row has a false goal, a true one, and their assumptions.
STEPS = [
    (r"\|u + v\|^2 \le \|u\|^2 + \|v\|^2", r"\|u + v\|^2 \le 2\|u\|^2 + 2\|v\|^2", []),
    (r"\|u\|_1 \le \|u\|", r"\|u\| \le \|u\|_1", []),
    (r"A^2 \preceq B^2", r"\operatorname{tr}(A) \le \operatorname{tr}(B)", [r"0 \preceq A", r"A \preceq B"]),
    (r"\mathbb{E}[X^2] \le 1", r"\mathbb{E}[X^2] \ge 1", [r"\mathbb{E}[X] = 1"]),
    (
        r"\mathbb{E}[X \mathbf{1}_F] \le \Pr(F)\mathbb{E}[X]",
        r"\mathbb{E}[X \mathbf{1}_F] \le \mathbb{E}[X]",
        [r"X \ge 0"],
    ),
    (
        r"\mathbb{E}[X^2 Y^2] = \mathbb{E}[XY]^2",
        r"\mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y]",
        ["X and Y are independent"],
    ),
    (r"\mathbb{E}[X^2 Y] = 0", r"\mathbb{E}[XY] = 0", [r"\mathbb{E}[X \mid Y] = 0"]),
    (r"a_n \le a_1/n", r"a_n \le a_1", [r"n \ge 1", r"\forall t \ge 1: a_{t+1} \le a_t"]),
    (
        r"f(u) \le f(v) + \langle \nabla f(v), u - v \rangle",
        r"f(u) \ge f(v) + \langle \nabla f(v), u - v \rangle",
        ["f is convex"],
    ),
    (r"f(u) - f(v) \le \frac{L}{2}\|u - v\|", r"f(u) - f(v) \le L\|u - v\|", ["f is $L$-Lipschitz"]),
]


def found(goal, assumptions, seconds):
    claim = parse_claim(goal, assumptions, SORTS)
    return claim, Finder(claim, closed_prover(0.3)).find(seconds)


@pytest.mark.parametrize(("false", "true", "assumptions"), STEPS)
def test_only_the_false_step_has_a_model(false, true, assumptions):
    claim, point = found(false, assumptions, 2)
    assert check_point(point, claim, {}).verdict == "refuted"
    assert found(true, assumptions, 0.15)[1] is None


def test_a_goal_that_is_only_undefined_fails_there():
    claim, point = found(r"\frac{\|u\|}{\|u\|} = 1", [], 1)
    assert check_point(point, claim, {}).model.tables == {claim.variables[0]: {}}


def test_an_optional_assumption_that_no_model_can_express_is_left_out_and_said_to_be():
    claim = parse_claim(r"a_1 \le 0", [r"\sum_{i=1}^\infty a_i^2 \le 1", r"a_1 \le 5"], SORTS)
    finder = Finder(claim, closed_prover(0.1), optional=claim.assumptions)
    assert finder.find(0.2, thorough=False)
    assert finder.claim.assumptions == (claim.assumptions[1],)
    assert Finder(claim, closed_prover(0.1)).find(0.2, thorough=False) is None


def test_the_points_that_were_tried_single_out_the_right_variant():
    claim = parse_claim(r"\|u - v\|^2 = \|u\|^2 - \langle u, v \rangle + \|v\|^2", [], SORTS)
    finder = Finder(claim, closed_prover(0.1))
    assert finder.find(0.2, thorough=False)
    right = parse_claim(r"\|u - v\|^2 = \|u\|^2 - 2\langle u, v \rangle + \|v\|^2", [], SORTS).goal
    assert [goal for goal in variants(claim.goal, []) if finder.room(goal) >= 0] == [right]
    assert reversed_relation(claim.goal) is None

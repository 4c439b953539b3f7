"""What an outcome tells the user, and that it depends on nothing but the claim and the budget."""

from certify.kernel.scalar import encode_proof
from certify.kernel.terms import BOOL, FALSE, REAL, Claim, arrow, make, variable
from certify.language import parse_claim
from certify.numeric.budget import OUT_OF_TIME, OUT_OF_WORK
from certify.search import Budget, decide, prove

BUDGET = Budget(seconds=1, clock=60)


def test_the_method_names_the_main_idea():
    claim = parse_claim("k + 1 <= k*log(d/k) + 3", ["k >= 1", "d >= 3*k"])
    assert "the margin is increasing in" in prove(claim, BUDGET).method


def test_the_method_hides_variables_that_the_search_brought_in():
    method = prove(parse_claim("ceil(x) <= 2*x", ["x >= 1"]), BUDGET).method
    assert "'" not in method
    assert " n " not in method


def test_an_unknown_names_the_goal_left_open():
    outcome = decide(parse_claim("x > 0 and sum((-1)^i/i, i, 1, n) <= 0", ["x > 1", "n >= 1"], integers=["n"]), BUDGET)
    assert outcome.verdict == "unknown"
    assert "sum(" in outcome.open_goal
    assert "x" not in outcome.open_goal


def test_a_small_budget_says_that_it_ran_out():
    claim = parse_claim("x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2")
    outcome = prove(claim, Budget(seconds=0.001, clock=60))
    assert (outcome.verdict, outcome.exhausted, outcome.reason) == ("unknown", True, OUT_OF_WORK)
    assert prove(claim, Budget(seconds=5, clock=-1)).reason == OUT_OF_TIME
    assert prove(claim, Budget(seconds=5, clock=60)).verdict == "proved"


def test_a_false_claim_is_not_blamed_on_the_budget():
    outcome = prove(parse_claim("log(1 + x) >= x", ["x > 0"]), BUDGET)
    assert not outcome.exhausted
    assert "seems not to follow" in outcome.reason


def test_a_few_facts_are_picked_out_of_hundreds():
    noise = [f"log(1 + y{i}^2) <= y{i + 1}" for i in range(300)]
    facts = [*noise[:100], "0 < d < 1", *noise[100:200], "p <= exp(-t)", *noise[200:], "t >= log(1/d)"]
    outcome = prove(parse_claim("p <= d", facts), BUDGET)
    assert [facts[i] for i in outcome.used] == ["0 < d < 1", "p <= exp(-t)", "t >= log(1/d)"]


def test_a_long_chain_is_followed():
    assert prove(parse_claim("x0 < x150", [f"x{i} < x{i + 1}" for i in range(150)]), BUDGET).verdict == "proved"


def test_earlier_claims_do_not_change_a_certificate():
    claim = parse_claim("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2", ["0 < p < 1", "0 < q < 1"])
    first = encode_proof(prove(claim, BUDGET).proof)
    prove(parse_claim("p*log(p/q) >= p - q", ["0 < p < 1", "0 < q < 1"]), BUDGET)
    assert encode_proof(prove(claim, BUDGET).proof) == first


def test_an_open_goal_is_in_the_users_words():
    holds = make("apply", variable("A", arrow(REAL, BOOL)), variable("x"))
    small = parse_claim("x < 1").goal
    texts = [prove(Claim((small,), goal), BUDGET).open_goal for goal in (holds, FALSE, parse_claim("x < 0").goal)]
    assert texts == ["A(x), given x < 1", "a contradiction", "x < 0, given x < 1"]

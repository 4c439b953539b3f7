"""Mutated certificates. One that still verifies must state something true, as judged without the kernel."""

import json
import random
from fractions import Fraction
from functools import cache
from itertools import combinations

import mpmath
import numpy as np

from certify.audit.running import run
from certify.kernel.certificate import claim_certificate, verify
from certify.kernel.errors import Rejected
from certify.kernel.logic.statement import constant_values
from certify.kernel.logic.theorem import at_values
from certify.kernel.terms import BINARY, RELATIONS, UNARY, Claim
from certify.language.modules import bundled_library, read_text
from certify.search import Budget, decide
from certify.sparse.design import certify_design
from certify.sparse.matrix import parse_matrix
from certify.sparse.packing import find_packing

from .claims import near_miss, true_claims
from .verdicts import Fault, judge_proof, judge_witness

THEOREMS = [
    """fix x, y : real
constant C = 2
assume 0 < x <= y
let t = x/y
have small: t <= 1
cite y <= 3 from "A bound"
conclude x*t <= C + 1""",
    """fix x : real
fix n : integer
assume n >= 1
conclude abs(x) + n >= 1
  case x >= 0
  case x < 0
gap "too strong"
  refute n > 1""",
    """lemma half(m : integer): m > 0 => m >= 1
fix n : integer
fix x : real
assume n >= 0, x > 1
obtain K with K > x
have K > 1
have n + 1 >= 1 by half(n + 1)
conclude x*(n + 1) > 1""",
]
PACKINGS = {(6, 3, 4): 4, (7, 3, 4): 7, (8, 4, 4): 14, (9, 3, 4): 12, (8, 3, 6): 2, (10, 5, 6): 6}  # the largest sizes
FAMILIES = [sorted(RELATIONS), sorted(UNARY), sorted(BINARY), [">", ">=", "=", "!="], ["real", "integer"]]
FAMILIES += [["and", "or", "implies"], ["forall", "exists"], ["assume", "cite", "have", "conclude"], list("xynk#i")]
JUNK = [None, [], {}, [[]], 0, -1, 1.5, True, False, "", "0", "1/0", "-1", "claim", "sum", 10**30, -(10**30), "\ud800"]


@cache
def _original(kind, number):
    """The text of a true certificate, and for a proved claim the claim and its outcome."""
    rng = random.Random(number)
    if kind == "theorem":
        return json.dumps(run(read_text(THEOREMS[number])).certificate), None
    if kind == "packing":
        return json.dumps({"format": 1} | find_packing(*list(PACKINGS)[number], seconds=0.2).certificate), None
    if kind == "design":
        rows = "\n".join(",".join(str(rng.randint(-9, 9)) for _ in range(5)) for _ in range(7))
        return json.dumps({"format": 1} | certify_design(parse_matrix(rows, "X"), 1 + number % 2).certificate), None
    claim = true_claims()[number]
    claim = near_miss(rng, claim) if kind == "witness" else claim
    outcome = decide(claim, Budget(0.5, clock=600))
    payload = claim_certificate(claim, outcome.proof, outcome.used, outcome.witness)
    return json.dumps(payload), (claim, outcome) if outcome.proof else None


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places_in(value[key])


def changed(rng, old, places):
    kind = rng.random()
    if kind < 0.15:
        holder, key = rng.choice(places)
        return json.loads(json.dumps(holder[key] if kind < 0.06 else rng.choice(JUNK)))
    if isinstance(old, bool | int):
        return not old if isinstance(old, bool) else rng.choice([old + 1, old - 1, old + 2, -old, old // 2, 0])
    if isinstance(old, list) and old:
        i = rng.randrange(len(old))
        return rng.choice([old[:i] + old[i + 1 :], old[: i + 1] + old[i:], old[::-1], old[:i]])
    if isinstance(old, str) and (digits := [i for i, c in enumerate(old) if c.isdigit()]):
        i = rng.choice(digits)
        return old[:i] + str(rng.randrange(10)) + old[i + 1 :]
    return rng.choice(next((family for family in FAMILIES if old in family), JUNK))


def _judge_lines(rng, judgement):
    values, known = constant_values(judgement.statement), []
    for line, finding in zip(judgement.statement.lines, judgement.findings, strict=True):
        line = at_values(line, values)
        claim = Claim((*known, *line.local), line.formula)
        if finding.verdict == "proved" and not finding.lemmas:
            judge_proof(rng, claim)
        elif finding.verdict == "refuted" and line.kind != "cite":
            judge_witness(claim, finding.witness)
        known += [line.formula] if finding.verdict in ("assumed", "cited") else []


def _true_packing(payload):
    d, k, distance, upper = (payload[key] for key in ("d", "k", "distance", "upper"))
    words = [set(word) for word in payload["words"]]
    least = PACKINGS.get((d, k, distance + distance % 2))
    if least is None:  # a greedy packing is a lower bound on the largest
        greedy = []
        for word in map(set, combinations(range(min(d, 14)), k)):
            greedy += [word] if all(len(word ^ other) >= distance for other in greedy) else []
        least = len(greedy)
    apart = all(len(a ^ b) >= distance for a, b in combinations(words, 2))
    return apart and all(len(word) == k and word <= set(range(d)) for word in words) and upper >= max(least, len(words))


def _true_design(payload):
    x = np.array(payload["rows"], dtype=object)
    gram, unit = (x, 1) if payload["covariance"] else (x.T @ x, len(x) * payload["denominator"])
    with mpmath.workprec(300):
        minors = (gram[np.ix_(s, s)].tolist() for s in combinations(range(len(gram)), payload["sparsity"]))
        values = [v for minor in minors for v in mpmath.eigsy(mpmath.matrix(minor), eigvals_only=True)]
        for name, extreme in (("kappa_minus", min(values)), ("kappa_plus", max(values))):
            low, high = (Fraction(payload[name][end]) * unit * payload["denominator"] for end in ("low", "high"))
            slack, seen = Fraction(1, 10**60), Fraction(mpmath.nstr(extreme, 80))
            if not low - slack <= seen <= high + slack:
                return False
    return True


def forged(rng):
    kind = rng.choice(["proof"] * 9 + ["witness", "theorem", "packing", "design"] * 2)
    counts = {"theorem": len(THEOREMS), "packing": len(PACKINGS), "design": 4}
    text, proved = _original(kind, rng.randrange(counts.get(kind, len(true_claims()))))
    if proved and rng.random() < 0.5:  # the true proof, for a statement that is nearly the same
        claim, outcome = proved
        text = json.dumps(claim_certificate(near_miss(rng, claim), outcome.proof, outcome.used))
        changes = rng.choice([0, 0, 1])
    else:
        changes = rng.choice([1, 1, 1, 2, 3])
    payload = json.loads(text)
    for _ in range(changes):
        holder, key = rng.choice(places := list(places_in(payload)))
        holder[key] = changed(rng, holder[key], places)
    if json.dumps(payload) == text and changes:
        return forged(rng)
    try:
        verified = verify(json.dumps(payload), bundled_library)
    except Rejected:
        return f"{kind} rejected"
    if verified.judgement:
        _judge_lines(rng, verified.judgement)
    elif not (_true_packing if verified.kind == "packing" else _true_design)(payload):
        raise Fault(f"verified a false {kind}: {json.dumps(payload)}")
    return f"{kind} still true"

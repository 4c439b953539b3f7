"""Verdicts on random claims beyond scalars, and mutated certificates of them, against the oracle."""

import json
import random
from functools import cache

from certify.audit.claim import audit_claim
from certify.audit.confirming import verified
from certify.kernel.certificate import verify
from certify.kernel.errors import Rejected
from certify.kernel.terms import FALSE, SCALARS, Claim
from certify.language.errors import InputError
from certify.language.modules import bundled_library

from .claims import text
from .forgeries import changed, places_in
from .objects import OUTCOMES, RandomModel
from .oracle import Unsure
from .patterns import ANALYSIS, OBJECTS, random_question
from .verdicts import Fault
from .wide_oracle import status, status_at_witness

SECONDS = 0.15  # of search for each claim
DRAWS = 80  # models tried for a proved claim
ENOUGH_MODELS, ENOUGH_POINTS = 20, 4  # of those that meet its assumptions; quadrature makes a point far dearer
ORIGINALS = 25  # claims of each family whose certificates are mutated
library = cache(bundled_library)

# Names that can replace each other and leave a term well sorted.
ALIKE = [
    ["sup", "inf", "greatest", "least"],
    ["limit", "limit_above", "limit_below", "derivative"],
    ["infinity", "minus_infinity"],
    ["sum", "product"],
    ["norm", "norm_one", "norm_max", "sq"],
    ["operator_norm", "frobenius", "trace"],
    ["lambda_min", "lambda_max"],
    ["smooth", "strongly_convex", "lipschitz"],
    ["le", "lt", "ge", "gt", "eq"],
    ["add", "sub", "mul", "div"],
]


def judge_proof(rng, claim):
    borne_out, tried = 0, 0
    enough = ENOUGH_POINTS if all(var.sort in SCALARS for var in claim.variables) else ENOUGH_MODELS
    for _ in range(DRAWS if claim.variables else 1):
        model = RandomModel(rng)
        try:  # the reader calls the dimension d
            values = {var: model.dimension if var.name == "d" else model.value(var.sort) for var in claim.variables}
        except Unsure:
            break
        found = status(claim, values, OUTCOMES)
        if found == "fails":
            raise Fault(f"proved {text(claim)}, which fails at {values}")
        borne_out += found == "holds"
        tried += found != "outside"
        if tried == enough:
            break
    return "proved" if borne_out else "proved, not judged"


def judge_witness(claim, finding):
    found = status_at_witness(claim, finding.witness, finding.model)
    if found in ("outside", "holds"):
        raise Fault(f"refuted {text(claim)} at {finding.witness}, {finding.model}, but the oracle says: {found}")
    return "refuted" if found == "fails" else "refuted, not judged"


def _judge(rng, judgement):
    """The verdict on the last line of a claim's certificate, if the oracle bears it out."""
    lines, findings = judgement.statement.lines, judgement.findings
    if not lines or judgement.statement.constants or any(line.kind != "assume" for line in lines[:-1]):
        return "no claim"
    if lines[-1].kind not in ("have", "conclude") or any(not lemma.base for lemma in judgement.trusted):
        return "no claim"
    assumptions = tuple(line.formula for line in lines[:-1])
    if judgement.example:
        judge_witness(Claim(assumptions, FALSE), judgement.example)
    if judgement.verdict == "vacuous":
        judge_proof(rng, Claim(assumptions, FALSE))
        return "vacuous"
    claim = Claim((*assumptions, *lines[-1].local), lines[-1].formula)
    if findings[-1].verdict == "refuted":
        return judge_witness(claim, findings[-1])
    return judge_proof(rng, claim) if findings[-1].verdict == "proved" else "unknown"


def _answer(question):
    try:
        return audit_claim(question, SECONDS, False, lambda *_: None)
    except InputError:
        return None


def decided(rng, families):
    """A random claim, through the reader, the search and the kernel."""
    question = random_question(rng, rng.choice(families))
    try:
        answer = _answer(question)
        if answer is None:
            return "not read"
        if answer.verdict == "unknown":
            return "search overruled" if "the kernel rejected" in answer.reason else "unknown"
        return _judge(rng, verified(answer.certificate, library())[1])
    except BaseException as fault:
        fault.add_note(str(question))
        raise


def objects(rng):
    return decided(rng, OBJECTS)


def analysis(rng):
    return decided(rng, ANALYSIS)


@cache
def _original(family, number):
    """The text of the certificate of a decided claim."""
    rng = random.Random(f"{family} {number}")
    while True:
        answer = _answer(random_question(rng, family))
        if answer and answer.verdict in ("proved", "refuted") and answer.certificate["kind"] == "theorem":
            return json.dumps(answer.certificate)


def _mutate(rng, theorem):
    """One change. That of a term reaches the statement and the steps alike, so the rules' own checks must notice it."""
    every = list(places_in(theorem))
    part = rng.choice(["numeral", "numeral", "name", "name", "terms", "steps", "lines", "evidence", "evidence"])
    if part == "numeral":
        places = [(theorem["terms"], i) for i, row in enumerate(theorem["terms"]) if isinstance(row, str)]
    elif part == "name":
        places = [(holder, key) for holder, key in every if any(holder[key] in names for names in ALIKE)]
    else:
        places = list(places_in(theorem[part]))
    holder, key = rng.choice(places or every)
    if part == "numeral" and places:
        holder[key] = rng.choice(["0", "1", "-1", "2", "-2", "3", "1/2", "-1/2", "3/2"])
    elif part == "name" and places:
        holder[key] = rng.choice(rng.choice([names for names in ALIKE if holder[key] in names]))
    else:
        holder[key] = changed(rng, holder[key], every)


def forged(rng, families=OBJECTS + ANALYSIS):
    original = _original(rng.choice(families), rng.randrange(ORIGINALS))
    payload = json.loads(original)
    while json.dumps(payload) == original:
        _mutate(rng, payload["theorem"])
    try:
        judgement = verify(json.dumps(payload), library).judgement
    except Rejected:
        return "rejected"
    return _judge(rng, judgement)

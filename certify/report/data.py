"""Results as JSON values. docs/reports.md lists the keys. A number that is a result is a closed formula in a string."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from certify.audit.results import Answer, Best, Check, Constant, Fact, Gap, Model, Point, Repair, Slack, Theorem, walk
from certify.kernel.printing import show_sort
from certify.kernel.terms import Claim, Term
from certify.numeric.digits import decimal

from .card import printed
from .phrases import distinctly_named, sides
from .subjects import Audit, Verification

if TYPE_CHECKING:
    from certify.sparse.results import CountCheck, Design, Extreme, Instances, Packing, Ratio

Json = dict[str, Any]


def _present(**values: Any) -> Json:
    """The keys that have something to say."""
    return {key: value for key, value in values.items() if value}


class _Writer:
    """Prints terms among declared variables, which may hide a built-in."""

    def __init__(self, names: Iterable[Term]) -> None:
        self.names = tuple(names)

    def term(self, term: Term | None) -> str | None:
        return None if term is None else printed(term, self.names)

    def terms(self, terms: Iterable[Term]) -> list[str]:
        return [printed(term, self.names) for term in terms]

    def point(self, point: Point | None, model: Model = ()) -> Json | None:
        return None if point is None else {var.name: self.term(value) for var, value in point.items()} | dict(model)

    def named(self, values: Iterable[tuple[str, Term]]) -> Json:
        """Two values of one name, as in an order that holds both ways, are told apart by a prime."""
        return {name: self.term(value) for name, value in distinctly_named(values)}

    def claim(self, claim: Claim) -> Json:
        return {"claim": self.term(claim.goal), "assume": self.terms(claim.assumptions)}

    def facts(self, facts: Iterable[Fact]) -> list[Json]:
        return [
            {"label": fact.label or None, "line": fact.line, "formula": self.term(fact.formula)}
            | _present(source=fact.source)
            for fact in facts
        ]

    def constant(self, constant: Constant) -> Json:
        return {
            "formula": self.term(constant.formula),
            "value": self.term(constant.value),
            "decimal": decimal(constant.value),
            "derived": constant.derived,
        } | _present(
            direction=constant.direction, limit=self.term(constant.limit), line=constant.line, note=constant.note
        )

    def repair(self, repair: Repair) -> Json:
        return {"formula": self.term(repair.formula), "outcome": repair.outcome} | _present(
            change=repair.change,
            condition=self.term(repair.condition),
            conclusion=self.term(repair.conclusion),
            constants=self.named(repair.constants),
        )

    def slack(self, slack: Slack) -> Json:
        details = _present(point=self.point(slack.point), gain=self.term(slack.gain))
        return {"factor": self.term(slack.factor), "certified": slack.certified} | details

    def check(self, check: Check) -> Json:
        return {
            "label": check.label or None,
            "line": check.line,
            "kind": check.kind,
            "verdict": check.verdict,
            "formula": self.term(check.formula),
            "witness": self.point(check.witness, check.model),
        } | _present(
            link=check.link,
            sides=check.witness is not None and list(sides(check.expanded or check.formula, check.witness) or ()),
            source=check.source,
            method=check.method,
            reason=check.reason,
            open_goal=check.open_goal,
            uses=list(check.uses),
            lemmas=list(check.lemmas),
            repair=check.repair and self.repair(check.repair),
            slack=check.slack and self.slack(check.slack),
        )

    def gap(self, gap: Gap) -> Json:
        checks = [self.check(check) for check in walk(gap.checks) if check.verdict]
        stated = {"title": gap.title, "kind": gap.kind, "line": gap.line, "prose": gap.prose, "verdict": gap.verdict}
        return stated | {
            "assumptions": self.facts(gap.assumptions),
            "citations": self.facts(gap.citations),
            "checks": checks,
        }


def theorem_json(theorem: Theorem) -> Json:
    out = _Writer((*theorem.variables, *(constant.variable for constant in theorem.constants)))
    return {
        "file": theorem.file,
        "title": theorem.title,
        "verdict": theorem.verdict,
        "survives": theorem.survives,
        "variables": {var.name: show_sort(var.sort) for var in theorem.variables},
        "definitions": out.terms(theorem.definitions),
        "assumptions": out.facts(theorem.assumptions),
        "restrictions": out.terms(theorem.restrictions),
        "citations": out.facts(theorem.citations),
        "conclusions": out.facts(theorem.conclusions),
        "example": None if theorem.cites_lemmas else out.point(theorem.example, theorem.model),
        "constants": {constant.name: out.constant(constant) for constant in theorem.constants},
        "lemmas": [{"name": x.name, "statement": out.term(x.statement), "source": x.source} for x in theorem.lemmas],
        "checks": [out.check(check) for check in theorem.checks],
        "gaps": [out.gap(gap) for gap in theorem.gaps],
        "unused": out.facts(theorem.unused),
        "contradiction": out.facts(theorem.contradiction),
        "bottleneck": theorem.bottleneck or None,
        "notes": list(theorem.notes),
    }


def answer_json(answer: Answer) -> Json:
    out = _Writer(answer.claim.variables)
    witness = {} if answer.witness is None else {"witness": out.point(answer.witness, answer.model)}
    return (
        {"verdict": answer.verdict, "seconds": round(answer.seconds, 6)}
        | out.claim(answer.claim)
        | witness
        | _present(
            method=answer.method,
            reason=answer.reason,
            open_goal=answer.open_goal,
            example=out.point(answer.example, answer.model),
            restrictions=out.terms(answer.restrictions),
            supplied=out.terms(answer.supplied),
            inferred={var.name: show_sort(var.sort) for var in answer.claim.variables if var.name in answer.inferred},
            assumed_to_exist=out.terms(answer.exists),
            constants=out.named(answer.constants),
            family=out.named(answer.family),
            lemmas=[lemma.name for lemma in answer.lemmas],
            repair=answer.repair and out.repair(answer.repair),
        )
    )


def best_json(best: Best) -> Json:
    out = _Writer(best.claim.variables)
    return (
        {"verdict": best.verdict, "constant": best.constant.name, "direction": best.direction}
        | {"value": out.term(best.value), "limit": out.term(best.limit), "exact": best.exact}
        | {"decimal": best.value and decimal(best.value), "seconds": round(best.seconds, 6)}
        | out.claim(best.claim)
        | _present(point=out.point(best.point, best.model), family=out.point(best.family))
        | _present(method=best.method, reason=best.reason)
        | _present(lemmas=[lemma.name for lemma in best.lemmas], assumed_to_exist=out.terms(best.exists))
    )


def verification_json(verification: Verification) -> Json:
    result = verification.result
    head = {"file": verification.file, "accepted": result is not None} | _present(against=verification.against)
    if result is None:
        return head | {"verdict": "rejected", "reason": verification.reason}
    lists = {key: list(getattr(result, key)) for key in ("statement", "citations", "lemmas")}
    return (
        head
        | {"verdict": result.verdict, "kind": result.kind}
        | lists
        | _present(abbreviated=[*verification.abbreviated])
    )


def packing_json(packing: Packing) -> Json:
    size = {} if packing.c1 is None else {"c1": f"{packing.c1:f}", "large_enough": packing.large_enough}
    keys = ("d", "k", "distance", "upper", "optimal", "method", "upper_method", "z3_words")
    return (
        {key: getattr(packing, key) for key in keys}
        | size
        | {"notes": list(packing.notes), "size": len(packing.words), "words": [list(word) for word in packing.words]}
    )


def _extreme(key: str, extreme: Extreme) -> Json:
    return {
        key: [f"{extreme.low:f}", f"{extreme.high:f}"],
        f"{key}_support": list(extreme.support),
        f"{key}_method": extreme.method,
    }


def design_json(design: Design) -> Json:
    out, risk = _Writer(()), design.risk
    bounds = risk and {
        "theorem": risk.file,
        "sigma": f"{risk.sigma:f}",
        "samples": risk.samples,
        "lower": out.term(risk.lower),
        "upper": out.term(risk.upper),
        "low": f"{risk.low:f}",
        "high": None if risk.high is None else f"{risk.high:f}",
    }
    return (
        {key: getattr(design, key) for key in ("name", "covariance", "n", "d", "k", "sparsity")}
        | _extreme("kappa_minus", design.kappa_minus)
        | _extreme("kappa_plus", design.kappa_plus)
        | {"dependence": [[column, str(coefficient)] for column, coefficient in design.dependence]}
        | {"columns": list(design.columns), "risk": bounds, "notes": list(design.notes)}
    )


def _ratio(ratio: Ratio) -> list[str]:
    return [str(ratio.low), str(ratio.high)]


def _count_json(check: CountCheck) -> Json:
    ratios = {key: _ratio(getattr(check, key)) for key in ("single", "supports", "exponential")}
    return {"d": check.d, "k": check.k} | ratios | {"holds": check.holds}


def _instances_json(instances: Instances) -> Json:
    simulation = instances.simulation
    experiments = [
        {"title": e.title, "passed": e.passed, "summary": e.summary}
        | {"series": [asdict(s) | {"x": list(s.x), "y": list(s.y), "error": list(s.error)} for s in e.series]}
        for e in simulation.experiments
    ]
    return {
        "passed": instances.passed,
        "packings": [packing_json(packing) for packing in instances.packings],
        "tails": [{"k": c.k, "u": str(c.u), "ratio": _ratio(c.ratio), "holds": c.holds} for c in instances.tails],
        "counts": [_count_json(check) for check in instances.counts],
        "design": design_json(instances.design),
        "simulation": {"status": "evidence, not proof", "seed": simulation.seed, "trials": simulation.trials}
        | {"passed": simulation.passed, "experiments": experiments},
    }


def audit_json(audit: Audit) -> Json:
    """It holds no times, so the same input gives the same bytes."""
    instances = {"instances": _instances_json(audit.instances)} if audit.instances else {}
    return {"verdict": audit.verdict, "theorems": [theorem_json(theorem) for theorem in audit.theorems]} | instances

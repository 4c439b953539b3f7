"""A judged statement as text: what `verify` shows a reader."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .logic.functions import applied, reduced, shifted, spine
from .logic.statement import Line, constant_values
from .logic.theorem import Finding, Judgement
from .models.describing import describe_model
from .printing import show, show_sort
from .scalar.domains import plainly_nonnegative
from .terms import Term, bind, conjunction, make, number, rewrite, subterms

_SETTLED = ("assumed", "cited", "proved")
_NONNEGATIVE_SYMBOLS = ("sq", "norm", "indicator", "Pr")


def _is_expectation(head: Term) -> bool:
    return head.op == "symbol" and head.name == "E"


def with_positive_parts(term: Term) -> Term:
    """The same formula with each `E(P, f)` as `E(P, fun w: max(f(w), 0))`, which is what the library's E means.

    An integrand that is plainly nonnegative is left as it is.
    """

    def spelled_out(t: Term, _: int) -> Term | None:
        head, args = spine(t)
        if not _is_expectation(head) or len(args) != 2:
            return None
        law, function = map(with_positive_parts, args)
        name, outcomes = function.name if function.op == "fun" else "w", function.sort.args[0]
        value = reduced(applied(shifted(function, 1), make("bound", data=(0, outcomes))))
        if not plainly_nonnegative(value, _NONNEGATIVE_SYMBOLS):
            function = make("fun", make("max", value, number(0)), data=(name, outcomes))
        return applied(head, law, function)

    return rewrite(term, spelled_out)


def standing_alone(line: Line, declared: Sequence[Term]) -> Term:
    """What a line says outside its blocks: under their hypotheses, and for all values of their variables."""
    formula = make("implies", conjunction(*line.local), line.formula) if line.local else line.formula
    for var in sorted(formula.free.difference(declared), key=lambda v: v.data, reverse=True):
        formula = bind("forall", var, formula)
    return formula


def _assignment(point: Finding) -> str:
    values = point.witness or {}
    shown = [(var.name, show(value, values)) for var, value in values.items()]
    shown += describe_model(point.model) if point.model else []
    return ", ".join(f"{name} = {text}" for name, text in shown) or "every point"


def _line(line: Line, finding: Finding, names: Sequence[Term]) -> str:
    label = f"{line.label}: " if line.label else ""
    text = f"{line.kind} {label}{show(with_positive_parts(standing_alone(line, names)), names)}"
    if line.kind == "cite":
        text += f" from {json.dumps(line.source, ensure_ascii=False)}"
    if finding.verdict in _SETTLED:
        return text
    where = "" if finding.witness is None else f" at {_assignment(finding)}"
    return f"{text}  # {finding.verdict}{where}"


def describe(judgement: Judgement, steps: bool = False) -> list[str]:
    """Every line of the statement. Proved steps toward a conclusion are only counted, unless `steps` is asked for."""
    title, variables, constants, lines = judgement.statement
    names = [*variables, *(constant.variable for constant in constants)]
    out = [f"theorem {json.dumps(title, ensure_ascii=False)}"] if title else []
    for sort in dict.fromkeys(var.sort for var in variables):
        out.append(f"fix {', '.join(var.name for var in variables if var.sort == sort)} : {show_sort(sort)}")
    for var, value in constant_values(judgement.statement).items():
        remark = "  # not shown to be defined" if var in judgement.undefined else ""
        out.append(f"constant {var.name} = {show(value, names)}{remark}")
    counting = not steps and any(line.kind == "conclude" for line in lines)
    counted = 0
    for line, finding in zip(lines, judgement.findings, strict=True):
        if counting and line.kind == "have" and finding.verdict == "proved":
            counted += 1
        else:
            out.append(_line(line, finding, names))
    if counted:
        out.append(f"# {counted} proved {'step is' if counted == 1 else 'steps are'} not shown")
    if any(map(_is_expectation, subterms(*(line.formula for line in lines)))):
        out.append("# E(P, f) is the integral of max(f, 0), which may be infinite")
    if judgement.contradiction:
        out.append("# the hypotheses contradict each other")
    elif judgement.example:
        out.append(f"# the hypotheses hold at {_assignment(judgement.example)}")
    return out

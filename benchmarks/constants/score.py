"""Score `best` and the repairs on model-labelled problems: python benchmarks/constants/score.py [ID...]

best.jsonl gives each problem's optimum, or null if no constant works. The first line of each spoiled proof names
its false step, and says whether the conclusion survives as stated, needs another constant, or is lost.
"""

import json
import re
import sys
from pathlib import Path
from statistics import median
from time import process_time

from certify.audit.auditing import audit_proof
from certify.audit.constants import best_constant
from certify.kernel.certificate import certificate_text, verify
from certify.kernel.printing import show
from certify.language import parse_term
from certify.language.modules import read_file
from certify.numeric.balls import Evaluator, number_of

HERE = Path(__file__).parent


def score_best(problem):
    """`right` needs both sides to six digits. `wrong` is any bound that the label contradicts."""
    question = (problem[key] for key in ("constant", "claim", "assume", "integers", "direction"))
    best = best_constant(*question, 5.0)
    shown = f"{best.verdict} {best.value and show(best.value)}, limit {best.limit and show(best.limit)} {best.reason}"
    if best.certificate and verify(certificate_text(best.certificate)).verdict != "proved":
        return "wrong", shown
    if problem["optimum"] is None:
        return {"refuted": "right", "proved": "wrong"}.get(best.verdict, "missed"), shown
    optimum, sign = number_of(parse_term(problem["optimum"], {})), 1 if best.direction == "minimize" else -1
    sides = ((best.value, sign), (best.limit, -sign))
    gaps = [side * (number_of(t) - optimum) / abs(optimum) for t, side in sides if t is not None]
    if best.verdict == "refuted" or any(gap < -1e-12 for gap in gaps):
        return "wrong", shown
    return "right" if len(gaps) == 2 and sum(gaps) < 1.5e-6 else "missed", "exact " * best.exact + shown


def score_repair(path):
    """`right` needs a proved repair of the labelled step, and the labelled fate of the conclusion."""
    label, expected = re.match(r"# spoiled: (\w+); conclusion: (\w+)", path.read_text(encoding="utf-8")).groups()
    check = next((c for c in audit_proof(read_file(path)).checks if c.label == label and c.verdict == "refuted"), None)
    if check is None or (repair := check.repair) is None:
        return "missed", "no repair" if check else "not refuted"
    shown = f"{show(repair.formula)}{f' if {show(repair.condition)}' if repair.condition else ''}; {repair.outcome}"
    shown += f": {show(repair.conclusion)}" if repair.conclusion else ""
    at_witness = Evaluator({var: number_of(x) for var, x in check.witness.items()})
    if at_witness.holds(repair.condition) if repair.condition else at_witness.holds(repair.formula) is False:
        return "wrong", shown
    if repair.outcome == "survives" != expected or (repair.outcome, expected) == ("lost", "survives"):
        return "wrong", shown
    return "right" if repair.outcome == expected else "missed", shown


def main(chosen):
    problems = [json.loads(line) for line in (HERE / "best.jsonl").read_text(encoding="utf-8").splitlines()]
    suites = {
        "best": [(problem["id"], score_best, problem) for problem in problems],
        "spoiled": [(path.stem, score_repair, path) for path in sorted(HERE.glob("spoiled/*.proof"))],
    }
    wrong = 0
    for title, cases in suites.items():
        marks, times = [], []
        for name, score, case in (case for case in cases if not chosen or {case[0], title} & set(chosen)):
            began = process_time()
            mark, shown = score(case)
            marks.append(mark)
            times.append(process_time() - began)
            print(f"{mark:7}{times[-1]:5.2f} s  {name}: {shown}", flush=True)
        if marks:
            counts = ", ".join(f"{marks.count(mark)} {mark}" for mark in ("right", "missed", "wrong"))
            slow = sum(t > 1 for t in times)
            print(f"{title}: {counts}; CPU median {median(times):.2f} s, {slow} over 1 s, most {max(times):.2f} s\n")
        wrong += marks.count("wrong")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Score certify on files of labelled claims of any sort, such as claims/wide/objects.jsonl.

    python benchmarks/labelled.py FILE... [--timeout S] [--jobs N]

certify sees no label. The status is 1 if a verdict is against its label.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path


def answers(claims, timeout, jobs):
    questions = [{"id": str(i), **{key: c[key] for key in ("vars", "assume", "claim")}} for i, c in enumerate(claims)]
    command = [sys.executable, "-m", "certify", "prove", "--batch", "-", "--timeout", timeout, "--jobs", jobs]
    run = subprocess.run(command, input="\n".join(map(json.dumps, questions)), stdout=subprocess.PIPE, text=True)
    return [json.loads(line) for line in run.stdout.splitlines()]


def score(path, timeout, jobs):
    """Prints each claim that is not decided rightly, and gives the number of wrong verdicts."""
    claims, times, wrong = [json.loads(line) for line in path.read_text().splitlines()], [], 0
    for claim, answer in zip(claims, answers(claims, timeout, jobs), strict=True):
        if answer["verdict"] == ("proved" if claim["truth"] else "refuted"):
            times.append(answer["seconds"])
        else:
            wrong += answer["verdict"] in ("proved", "refuted")
            print(f"  {claim['id']}: {answer['verdict']}")
    median = 1000 * statistics.median(times or [float("nan")])
    print(f"{path.name}: decided {len(times)} of {len(claims)}, {wrong} wrong, median {median:.0f} ms")
    return wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--timeout", default="5")
    parser.add_argument("--jobs", default="2")
    options = parser.parse_args()
    sys.exit(sum(score(path, options.timeout, options.jobs) for path in options.files) > 0)

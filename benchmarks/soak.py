"""The long runs that try to make the kernel lie. docs/assurance.md gives the method and the figures.

python -m benchmarks.soak                       # all of them, at full size
python -m benchmarks.soak --claims 1000         # only the runs named, at these sizes
python -m benchmarks.soak --claims 1 --first 7  # one case again
"""

import argparse
import random
import signal
import sys
import time
import traceback
from collections import Counter
from importlib import import_module

# Each run: its module in `soaking`, its function of a random generator, and its full size.
RUNS = {
    "claims": ("verdicts", "decided", 100_000),
    "unpruned": ("verdicts", "unpruned", 10_000),
    "rules": ("rules", "walk", 20_000),
    "certificates": ("forgeries", "forged", 100_000),
    "objects": ("wide", "objects", 5_000),
    "analysis": ("wide", "analysis", 2_000),
    "forgeries": ("wide", "forged", 20_000),
}
PATIENCE = 5  # CPU seconds for one case


class Overdue(BaseException):
    """A case ran past its time."""


def _overdue(*_):
    raise Overdue


def case(run, seed):
    module, function, _ = RUNS[run]
    return getattr(import_module(f"benchmarks.soaking.{module}"), function)(random.Random(f"{run} {seed}"))


def soak(run, seeds, deadline):
    """Print each fault, and running totals. Gives the number of faults."""
    counts, start = Counter(), time.process_time()

    def report():
        print(f"{run}: {counts.total()} cases in {time.process_time() - start:.0f} s: {dict(counts)}", flush=True)

    for seed in seeds:
        if time.monotonic() > deadline:
            break
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        try:
            counts[case(run, seed)] += 1
        except (Exception, Overdue):
            counts["FAULT"] += 1
            print(f"FAULT in --{run} 1 --first {seed}\n{traceback.format_exc(-6)}", flush=True)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if counts.total() % 1000 == 0:
            report()
    report()
    return counts["FAULT"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for run in (*RUNS, "mutants"):
        parser.add_argument(f"--{run}", type=int, metavar="N")
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the first case")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop each run after this long")
    parser.add_argument("--files", default="**/*.py", metavar="GLOB", help="the kernel's files to mutate")
    options = vars(parser.parse_args())
    full = {run: size for run, (_, _, size) in RUNS.items()} | {"mutants": 10**6}
    sizes = {run: options[run] for run in full if options[run] is not None} or full
    signal.signal(signal.SIGVTALRM, _overdue)
    faults = 0
    for run, size in sizes.items():
        seeds, deadline = range(options["first"], options["first"] + size), time.monotonic() + 60 * options["minutes"]
        if run == "mutants":
            import_module("benchmarks.soaking.mutants").hunt(options["files"], seeds, deadline)
        else:
            faults += soak(run, seeds, deadline)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

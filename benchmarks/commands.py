"""Time every command and API call, on small and on large inputs. Run it on a quiet machine.

    python benchmarks/commands.py                  # everything, as a Markdown table
    python benchmarks/commands.py batch verify     # only the rows that have one of these words

A command's time is the wall time of a new process, the median of a few runs. Its memory is the peak of the
resident memory of that process and its workers together, sampled in a run of its own.
"""

import argparse
import compileall
import json
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import psutil

import certify

CLAIMS = 6000
SMALL = """\
fix n : integer
fix eps, delta, p : real
constant C
minimize C
assume 0 < eps < 1, 0 < delta < 1, n >= C*log(2/delta)/eps^2
cite p <= 2*exp(-2*n*eps^2) from "Hoeffding's inequality"
have 2*n*eps^2 >= log(2/delta)
conclude p <= delta
"""
TAIL = "2*k + 2*sqrt(2*k*v) + 2*v <= C*(k + v)"

# A name, the arguments, the number of runs, and the target in seconds if there is one.
COMMANDS = [
    ("help", "--help", 9, 0.15),
    ("prove, simple", "prove 'log(1 + x) <= x' --assume 'x > -1'", 9, 0.3),
    ("prove, false", "prove 'exp(x) <= 1 + x + x^2'", 5, None),
    ("prove, LaTeX", r"prove '\sqrt{ab} \le \frac{a+b}{2}' --assume 'a > 0, b > 0'", 5, None),
    (
        "prove, 200 assumptions",
        "prove 'x0 < x200' " + " ".join(f"--assume 'x{i} < x{i + 1}'" for i in range(200)),
        3,
        None,
    ),
    ("batch, 1 claim", "prove --batch one.jsonl", 5, None),
    ("batch, 1 job", "prove --batch many.jsonl --jobs 1", 1, None),
    ("batch, 2 jobs", "prove --batch many.jsonl --jobs 2", 1, None),
    ("batch, 2 jobs, with certificates", "prove --batch many.jsonl --jobs 2 --certificates kept", 1, None),
    ("best, one variable", "best c 'sin(x) >= c*x' --maximize --assume '0 <= x <= pi/2'", 3, 1),
    ("best, two variables", f"best C '{TAIL}' --minimize --assume 'k >= 1, v > 0'", 3, 1),
    ("check, small", "check small.proof", 3, None),
    ("check, with slack and reports", "check small.proof --slack --out small", 3, None),
    ("check, 200 steps", "check steps200.proof", 3, None),
    ("check, 2,000 steps", "check steps2000.proof", 1, None),
    ("all", "all", 3, 8),
    ("verify, one claim", "verify claim.json", 5, None),
    ("verify, the certificates of all", "verify audit/certificates", 5, None),
    ("verify, the certificates of the batch", "verify kept", 1, None),
    ("draft, 10 displays", "draft paper10.tex", 3, None),
    ("draft, 1,000 displays", "draft paper1000.tex", 1, None),
    ("library", "library fano", 5, None),
    ("packing 12 6", "packing 12 6 --distance 6", 3, None),
    ("packing 64 8", "packing 64 8", 1, None),
    ("design, 20 x 8", "design X8.csv --k 1", 3, None),
    ("design, 100 x 40", "design X40.csv --k 2", 1, None),
]
NEEDS = {
    "verify, the certificates of all": "all",
    "verify, the certificates of the batch": "batch, 2 jobs, with certificates",
}
RATIOS = [
    ("batch, 1 job", "batch, 2 jobs", "at least 1.8"),
    ("check, 2,000 steps", "check, 200 steps", "at most 12"),
]


def long_proof(steps):
    """Each step bounds one more term of a recursion, from the step before and one assumption among all of them."""
    lines = [f"fix {', '.join(f'x{i}' for i in range(steps + 1))} : real", "assume x0 <= 1"]
    for i in range(1, steps + 1):
        lines += [f'cite x{i} <= x{i - 1}/2 + {i} from "the recursion"', f"have x{i} <= {2 * i + 1}"]
    return "\n".join([*lines, f"conclude x{steps} <= {3 * steps}\n"])


def batch_line(number, rng):
    """No two are alike, so that no cache helps. About one in five is false."""
    a, b = rng.randint(2, 999), rng.randint(2, 999)
    claim = rng.choice(
        [
            f"log(1 + {a}*x) <= {a}*x + {number}/{b}",
            f"2*sqrt({a * b}*x*y) <= {a}*x + {b}*y + {number}",
            f"exp(-{a}*x) <= 1/(1 + {a}*x) + {number}*y",
            f"{a}*x/({b} + x) <= {a} + {number}*y",
            f"(x + y)^2 <= {a}*x^2 + y^2 + {number}",
        ]
    )
    return json.dumps({"id": number, "vars": {"x": "real", "y": "real"}, "assume": ["x > 0", "y > 0"], "claim": claim})


def write_inputs():
    rng = random.Random(0)
    lines = [batch_line(number, rng) + "\n" for number in range(CLAIMS)]
    texts = {"one.jsonl": lines[0], "many.jsonl": "".join(lines), "small.proof": SMALL}
    texts["claim.json"] = certify.prove("exp(x) >= 1 + x").certificate
    texts |= {f"steps{steps}.proof": long_proof(steps) for steps in (200, 2000)}
    display = r"Since $x>0$, \[ \log(1 + \tfrac{x}{NUMBER}) \le \frac{x}{NUMBER} \le x. \]" + "\n"
    for count in (10, 1000):
        texts[f"paper{count}.tex"] = "".join(display.replace("NUMBER", str(i + 1)) for i in range(count))
    for n, d in ((20, 8), (100, 40)):
        texts[f"X{d}.csv"] = "".join(",".join(f"{rng.gauss():.4f}" for _ in range(d)) + "\n" for _ in range(n))
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")


def start(arguments):
    command = [sys.executable, "-m", "certify", *shlex.split(arguments)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def timed(function):
    began = time.perf_counter()
    result = function()
    return time.perf_counter() - began, result


def run(arguments):
    return subprocess.run([sys.executable, "-m", "certify", *shlex.split(arguments)], capture_output=True).returncode


def peak_megabytes(arguments):
    process, peak = start(arguments), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.01)
    return peak / 1e6


def api_calls():
    """Each takes a number, so that a repeat is another question. The worker is already running."""
    certificate = Path("claim.json").read_text(encoding="utf-8")
    return {
        "API prove": lambda i: certify.prove(f"log(1 + x) <= x + {i}", "x > -1"),
        "API best": lambda i: certify.best("C", f"{i + 1}*x*y <= C*(x^2 + y^2)", minimize=True),
        "API check, small": lambda i: certify.check(SMALL.replace("2/delta", f"{i + 2}/delta")),
        "API check, 200 steps": lambda i: certify.check(long_proof(200 + i)),
        "API verify": lambda _: certify.verify(certificate),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words

    def wanted(name):
        return not words or any(word in name for word in words)

    compileall.compile_dir(Path(certify.__file__).parent, quiet=1)  # as in an installed copy
    write_inputs()
    seconds, needed = {}, {need for name, need in NEEDS.items() if wanted(name)}
    print("| What | Seconds | Target | MB | Exit status or verdict |\n|---|---|---|---|---|")
    for name, arguments, runs, target in COMMANDS:
        if wanted(name) or name in needed:
            megabytes = peak_megabytes(arguments)
            times, statuses = zip(*(timed(lambda: run(arguments)) for _ in range(runs)), strict=True)  # noqa: B023
            seconds[name] = statistics.median(times)
            print(f"| {name} | {seconds[name]:.2f} | {target or ''} | {megabytes:.0f} | {max(statuses)} |", flush=True)
    for name, call in api_calls().items():
        if wanted(name):
            times, results = zip(*(timed(lambda: call(i)) for i in range(6)), strict=True)  # noqa: B023
            verdicts = ", ".join(sorted({result.verdict for result in results}))
            print(f"| {name} | {statistics.median(times[1:]):.4f} | | | {verdicts} |", flush=True)
    print(f"\nA batch has {CLAIMS:,} claims.")
    for slow, quick, target in RATIOS:
        if slow in seconds and quick in seconds:
            print(f"({slow}) / ({quick}) = {seconds[slow] / seconds[quick]:.2f}; the target is {target}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()

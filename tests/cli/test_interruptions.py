"""Commands as real processes, which are killed, interrupted or left without a worker midway."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from certify.audit.options import Request
from certify.files import write_whole
from certify.tasks import claims, proofs
from certify.workers.process import Worker

ENDLESS = {"vars": dict.fromkeys("abc", "integer"), "assume": ["a*b*c != 0"], "claim": "a^5 + b^5 != c^5"}


@contextmanager
def running(*arguments, module="certify", **options):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    for _ in range(6000):
        if value := condition():
            return value
        time.sleep(0.01)
    raise TimeoutError


def easy(count):
    return "".join(json.dumps({"id": i, "assume": ["x > 0"], "claim": f"x + {i} > 0"}) + "\n" for i in range(count))


def ask(process, text):
    process.stdin.write(text)
    process.stdin.flush()


def test_a_crash_costs_one_unknown_and_ctrl_c_leaves_no_process(folder):
    with running("prove", "--batch", "-", "--jobs", 1, "--timeout", 600) as process:
        ask(process, easy(1))
        assert json.loads(process.stdout.readline())["verdict"] == "proved"  # before the input has ended
        (worker,) = psutil.Process(process.pid).children()
        worker.suspend()  # so that it is sure to hold the next claim when it dies
        written = psutil.Process(process.pid).io_counters().write_count
        ask(process, easy(2))
        wait_until(lambda: psutil.Process(process.pid).io_counters().write_count > written)
        worker.kill()
        lost, after = (json.loads(process.stdout.readline()) for _ in range(2))
        assert (lost["id"], lost["verdict"], after["id"], after["verdict"]) == (0, "unknown", 1, "proved")
        assert "crashed" in lost["reason"]

        (worker,) = psutil.Process(process.pid).children()
        ask(process, json.dumps(ENDLESS) + "\n")
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "certify: interrupted\n")
        assert not worker.is_running()


def test_a_killed_batch_resumes_with_no_answer_lost_or_repeated(certify, folder):
    (folder / "batch.jsonl").write_text(easy(60))
    answers = folder / "answers.jsonl"
    with running("prove", "--batch", "-", "--resume", answers, "--jobs", 1) as process:
        ask(process, easy(40))
        wait_until(lambda: answers.exists() and answers.read_text().count("\n") >= 5)
    kept = answers.read_text().splitlines()[:5]
    run = certify("prove", "--batch", "batch.jsonl", "--resume", answers, "--jobs", 1)
    assert (run.status, run.out, run.err.splitlines()[-1]) == (0, "", "60 proved")
    assert answers.read_text().splitlines()[:5] == kept
    assert [json.loads(line)["id"] for line in answers.read_text().splitlines()] == list(range(60))


def test_a_cluster_that_loses_a_worker_loses_no_answer(folder):
    pytest.importorskip("distributed")
    common = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    quiet = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (folder / "batch.jsonl").write_text(easy(400))
    with running("scheduler", *common, "--port", 0, "--scheduler-file", "where.json", **quiet):
        wait_until(lambda: Path("where.json").exists() and Path("where.json").read_text().endswith("}"))
        address = json.loads(Path("where.json").read_text())["address"]
        worker = ("worker", address, *common, "--no-nanny", "--nthreads", 1, "--local-directory", folder)
        with (
            running(*worker, **quiet) as doomed,
            running("prove", "--batch", "batch.jsonl", "--scheduler", address, "--certificates", "kept") as client,
        ):
            lines = [client.stdout.readline()]
            doomed.kill()  # it is the only worker, and holds the tasks that follow
            with running(*worker, **quiet):
                lines += client.stdout.readlines()
                assert client.wait() == 0
    assert [(a["id"], a["verdict"]) for a in map(json.loads, lines)] == [(i, "proved") for i in range(400)]
    assert len(list((folder / "kept").iterdir())) == 400


def test_watch_checks_again_when_a_file_or_its_import_is_saved(folder):
    (folder / "mine.proof").write_text("lemma square(x : real): x^2 >= 0\n")
    (folder / "uses.proof").write_text("import mine\nfix y : real\nconclude y^2 >= 0 by square(y)\n")
    with running("check", "uses.proof", "--watch", "--json") as process:
        assert json.loads(process.stdout.readline())["verdict"] == "proved"
        write_whole({folder / "mine.proof": "lemma square(x : real): x^2 >=\n"})
        assert any("mine.proof:1" in line for line in process.stderr)
        write_whole({folder / "mine.proof": "lemma square(x : real): x^2 >= 0\n"})
        assert json.loads(process.stdout.readline())["verdict"] == "proved"
        write_whole({folder / "uses.proof": "fix y : real\nconclude y^2 > 0\n"})
        assert json.loads(process.stdout.readline())["verdict"] == "refuted"


@pytest.fixture
def hanging(folder, monkeypatch):
    """A worker whose search never returns from C code when its goal has a variable called `hang`.

    It lists each goal in the file `searches`.
    """
    (folder / "hanging.py").write_text(
        "import certify.search as search\n"
        "def guarded(function):\n"
        "    def call(claim, *rest, **options):\n"
        "        print(claim.goal, file=open('searches', 'a'), flush=True)\n"
        "        if any(var.name == 'hang' for var in claim.goal.free):\n"
        "            sum(range(10**15))\n"
        "        return function(claim, *rest, **options)\n"
        "    return call\n"
        "for name in ('decide', 'prove', 'refute'):\n"
        "    setattr(search, name, guarded(getattr(search, name)))\n"
        "import certify.audit.options\n"
        "certify.audit.options.Request.hard_limit = 2\n"
    )
    monkeypatch.syspath_prepend(folder)
    with Worker(["hanging", *claims.MODULES, *proofs.MODULES]) as worker:
        yield worker


def test_a_claim_that_hangs_is_unknown_and_still_echoed(hanging):
    answer = claims.prove(hanging, claims.Question("hang^2 >= 0"), seconds=0.01)
    assert (answer.verdict, answer.claim.variables[0].name) == ("unknown", "hang")
    assert "time limit" in answer.reason


def test_a_search_for_a_constant_that_hangs_is_unknown(hanging):
    found = claims.best(hanging, "C", claims.Question("2*hang <= C*(1 + hang^2)"), "minimize", seconds=0.5)
    assert (found.verdict, found.value) == ("unknown", None)
    assert "time limit" in found.reason


def test_a_check_that_hangs_costs_only_itself(hanging):
    text = "fix x, hang : real\nhave x^2 >= 0\nhave hang^2 + 1 >= 2*hang\nconclude x^2 + 1 > 0\n"
    theorem = proofs.audit(hanging, "hangs.proof", Request(), text=text).theorem
    assert [check.verdict for check in theorem.checks] == ["proved", "unknown", "proved"], theorem.notes
    assert any("hangs.proof:3" in note and "time limit" in note for note in theorem.notes)


def test_a_watched_file_is_searched_again_only_where_it_changed(hanging):
    text, searched = "fix kept, edited : real\nhave exp(kept) > kept\nconclude edited^2 + 1 >= 2*edited\n", []
    for version in (text, text.replace("+ 1", "+ 2")):
        assert proofs.audit(hanging, "a.proof", Request(remember=True), text=version).theorem.verdict == "proved"
        searched.append([name for name in ("kept", "edited") if name in Path("searches").read_text()])
        Path("searches").unlink()
    assert searched == [["kept", "edited"], ["edited"]]


def test_a_failed_write_changes_no_file(tmp_path):
    (tmp_path / "report").write_text("old")
    (tmp_path / "blocked").write_text("a file where a folder is needed")
    with pytest.raises(NotADirectoryError, match="blocked/certificate"):
        write_whole({tmp_path / "report": "new", tmp_path / "blocked/certificate": "new"})
    assert ((tmp_path / "report").read_text(), sorted(os.listdir(tmp_path))) == ("old", ["blocked", "report"])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk")
def test_a_full_disk_is_an_error_and_not_a_verdict():
    with open("/dev/full", "w") as full, running("library", stdout=full) as process:
        assert (process.wait(), process.stderr.read()) == (2, "certify: error: No space left on device\n")


def test_a_closed_pipe_does_not_cost_the_report(folder):
    with running("check", "true.proof", "--out", "audit") as process:
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, "")
    assert json.loads((folder / "audit/report.json").read_text())["verdict"] == "proved"


def test_a_design_whose_worker_is_killed_is_unknown(folder):
    os.mkfifo(folder / "X.csv")  # the worker waits here until it is killed
    with running("design", "X.csv", "--k", 1) as process, open(folder / "X.csv", "w"):
        (worker,) = psutil.Process(process.pid).children()
        worker.kill()
        assert (process.wait(), process.stdout.read()) == (3, "")

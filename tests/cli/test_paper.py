"""The command `paper`, and the same audit from Python."""

import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import certify as package
from certify.cli import main
from certify.tasks import links
from certify.workers.process import Worker

EXAMPLE = Path(__file__).parents[2] / "examples/paper/sgd.tex"
MAIN = r"""\documentclass{article}
\newcommand{\half}[1]{\frac{#1}{2}}
\begin{document}
\input{parts/proof}
\end{document}
"""
PROOF = r"""\begin{lemma}
Let $0 < a \le b$. Then \[ (a + b)^2 \le 4 b^2. \]
\end{lemma}
\begin{proof}
\begin{align*}
  (a + b)^2 &= a^2 + 2ab + b^2 \\
  &\le 4 b^2 .
\end{align*}
\end{proof}
"""


@pytest.fixture
def small(folder):
    (folder / "main.tex").write_text(MAIN)
    (folder / "parts").mkdir()
    (folder / "parts/proof.tex").write_text(PROOF)
    return folder / "parts/proof.tex"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder of the example's audit."""
    out = tmp_path_factory.mktemp("audit")
    assert main(["paper", str(EXAMPLE), "--out", str(out), "--jobs", "2"]) == 1
    return out


def steps_of(folder):
    return json.loads((folder / "report.json").read_text())["steps"]


def test_the_example_has_one_suspect_and_its_patch_mends_it(example, certify, folder):
    (suspect,) = [step for step in steps_of(example) if step["verdict"] == "suspect"]
    lines = EXAMPLE.read_text().split("\n")
    assert lines[suspect["line"] - 1][suspect["column"] - 1 :].startswith(r"\le 2 \norm{\grad(x_t)}^2 + \norm")
    assert suspect["witness"]
    assert float(suspect["sides"][0]) > float(suspect["sides"][1])
    patch = suspect["correction"]["patch"]
    line, at = lines[patch["line"] - 1], patch["column"] - 1
    lines[patch["line"] - 1] = line[:at] + patch["new"] + line[at + len(patch["old"]) :]
    (folder / "sgd.tex").write_text("\n".join(lines))
    run = certify("paper", "sgd.tex", "--at", f"sgd.tex:{suspect['line']}", "--json")
    assert (run.status, [step["verdict"] for step in run.json["steps"]]) == (0, ["proved"])


def test_the_examples_proofs_are_proved_from_the_lines_that_they_cite(example):
    steps = [step for step in steps_of(example) if step["in_proof"]]
    assert [step["verdict"] for step in steps] == ["proved"] * 8
    lines = EXAMPLE.read_text().split("\n")
    assert any(r"\step L \le 1" in lines[use["line"] - 1] for use in steps[2]["uses"])


def test_verify_finds_of_each_certificate_what_the_report_says(example, certify):
    expected = {}
    for step in steps_of(example):
        assert bool(step["certificate"]) == (step["verdict"] in ("proved", "suspect", "needs"))
        if step["certificate"]:
            expected[step["certificate"]] = "refuted" if step["verdict"] == "suspect" else "proved"
        if step["correction"]:
            expected[step["correction"]["certificate"]] = "proved"
    found = certify("verify", example, "--json").json["certificates"]
    assert {Path(each["file"]).relative_to(example).as_posix(): each["verdict"] for each in found} == expected


def test_the_reports_do_not_name_the_papers_folder(example):
    for name in ("report.html", "report.json"):
        assert str(EXAMPLE.parent) not in (example / name).read_text()


def test_a_sound_paper_has_status_0_and_an_entry_for_each_sign(small, certify):
    run = certify("paper", "main.tex", "--json")
    found = [(step["file"], step["line"], step["column"], step["verdict"]) for step in run.json["steps"]]
    assert found == [
        ("parts/proof.tex", 2, 38, "given"),
        ("parts/proof.tex", 6, 14, "proved"),
        ("parts/proof.tex", 7, 4, "proved"),
    ]
    assert (run.status, run.json["complete"], run.json["counts"]["proved"]) == (0, True, 2)


def test_suspects_come_first_with_a_path_that_an_editor_can_open(small, certify, folder, monkeypatch):
    small.write_text(PROOF.replace("2ab", "3ab").replace("4 b^2 .", "5 b^2 ."))
    monkeypatch.chdir(folder.parent)
    run = certify("paper", f"{folder.name}/main.tex")
    assert run.status == 1
    assert run.out.startswith(f"{folder.name}/parts/proof.tex:6:14: suspect")
    assert "a^2 + 2ab + b^2" in run.out
    assert "1 suspect, 1 proved" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.tex"], "absent.tex: cannot read"),
        (["main.tex", "--at", "7"], "FILE:LINE"),
        (["main.tex", "--at", "other.tex:7"], "not one of the paper's files"),
        (["main.tex", "--at", "parts/proof.tex:9"], "the nearest is on line 7"),
    ],
)
def test_bad_input_has_status_2(small, certify, arguments, message):
    run = certify("paper", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_missing_file_and_an_empty_audit_are_told(small, certify):
    small.unlink()
    run = certify("paper", "main.tex", "--out", "audit")
    assert "main.tex:4:1: `parts/proof` was not found" in run.out
    assert "Nothing was checked" in run.out


def test_out_replaces_only_its_own_files_and_leaves_nothing_stale(example, certify, folder):
    shutil.copytree(example, folder / "audit")
    assert certify("paper", "absent.tex", "--out", "audit").status == 2
    assert [path for path in (folder / "audit").rglob("*") if path.is_file()] == []
    (folder / "audit/report.html").write_text("mine")
    assert certify("paper", EXAMPLE, "--out", "audit").status == 2
    assert (folder / "audit/report.html").read_text() == "mine"


def when_judging(monkeypatch, number, act):
    """Calls `act` with the worker, in the place of judging that link."""
    call = Worker.call

    def spying(worker, function, *args, **options):
        if str(function).endswith(":judge") and args[1] == number:
            return act(worker, call)
        return call(worker, function, *args, **options)

    monkeypatch.setattr(Worker, "call", spying)


@pytest.mark.parametrize(
    ("function", "args", "reason"),
    [("os:_exit", (9,), "crashed"), ("math:sqrt", (-1,), "internal error"), ("math:factorial", (10**8,), "time limit")],
)
def test_a_crash_an_error_or_a_hang_costs_one_link(small, certify, monkeypatch, function, args, reason):
    when_judging(monkeypatch, 1, lambda worker, call: call(worker, function, *args, seconds=0.1))
    _, lost, after = certify("paper", "main.tex", "--json").json["steps"]
    assert (lost["verdict"], after["verdict"]) == ("open", "proved")
    assert reason in lost["reason"]


def test_an_interrupted_run_keeps_what_it_has(small, certify, folder, monkeypatch):
    def interrupt(worker, call):
        time.sleep(0.2)  # until the main thread waits, or the signal would not wake it
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return call(worker, "time:sleep", 10, seconds=5)

    when_judging(monkeypatch, 2, interrupt)
    run = certify("paper", "main.tex", "--out", "audit")
    assert run.status == 130
    assert "interrupted, with 1 link not yet judged" in run.out
    assert [step["verdict"] for step in steps_of(folder / "audit")] == ["given", "proved", "open"]
    assert "interrupted" in (folder / "audit/report.html").read_text()


def test_only_links_whose_reading_changed_are_judged_again(small):
    with links.Auditor(1, with_certificates=True, remembers=True) as auditor:

        def audit(text):
            small.write_text(text)
            return auditor.judge(auditor.read(Path("main.tex")))

        audit(PROOF)
        moved = audit("Some words.\n" + PROOF)
        last = moved.findings[-1]
        assert (moved.reused, last.verdict, last.link.place.line) == (2, "proved", 8)
        assert {use.place.line for use in last.uses} == {3}
        assert package.verify(last.certificate).statement[0] == 'theorem "parts/proof.tex:8:4"'
        assert audit(PROOF.replace("4 b^2 .", "5 b^2 .")).reused == 1
        assert audit(PROOF.replace(r"a \le b$", r"b \le a$")).findings[-1].verdict != "proved"


def test_watch_reports_after_each_save_and_survives_bad_input(small, folder):
    command = [sys.executable, "-m", "certify", "paper", "main.tex", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:

        def save(text):
            (folder / "draft").write_text(text)
            (folder / "draft").replace(small)

        def news():
            return next(line for line in process.stderr if "watching" in line)

        try:
            assert json.loads(process.stdout.readline())["counts"]["suspect"] == 0
            assert "judged 2" in news()
            save("\0")
            news()
            save(PROOF.replace("2ab", "3ab"))
            assert json.loads(process.stdout.readline())["counts"]["suspect"] >= 1
            news()
            process.send_signal(signal.SIGINT)
            assert process.wait() == 1
        finally:
            process.kill()


def test_python_gets_the_same_audit(small, folder):
    audit = package.audit_paper(folder / "main.tex", at="parts/proof.tex:7")
    (step,) = audit.steps
    assert (step.line, step.verdict, audit.suspects, audit.complete) == (7, "proved", [], True)
    assert folder / "audit" / audit.to_json()["steps"][0]["certificate"] in audit.write(folder / "audit")
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(audit)
    with pytest.raises(package.InputError, match="cannot read"):
        package.audit_paper("absent.tex")

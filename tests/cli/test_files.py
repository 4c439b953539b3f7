"""certify replaces only what it wrote, and leaves no old result that could pass for a new one."""

import json
import re
import subprocess
import sys

import pytest

from certify import files
from certify.batch.lines import Line

BOUND = "fix x\nconstant C = {}\nconclude C*x^2 >= x^2\n"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["report.md", "report.html", "report.json", "certificates/true.json"])
def test_a_users_file_in_the_folder_is_not_replaced(certify, folder, name):
    files.write_whole({folder / "out" / name: "mine\n"})
    run = certify("check", "true.proof", "--out", "out")
    assert (run.status, contents(folder / "out")) == (2, {name: b"mine\n"})
    assert f"out/{name}" in run.err


@pytest.mark.parametrize("kind", [files.MARKDOWN, files.HTML, files.MACROS, files.SUMMARY])
@pytest.mark.parametrize("edit", [lambda text: text + "a note\n", lambda text: text.replace("proved", "checked")])
def test_our_file_is_the_users_once_it_is_edited(tmp_path, kind, edit):
    path = tmp_path / "file"
    for _ in range(2):
        files.write_own(path, '{"verdict": "proved"}', kind)
    path.write_text(edited := edit(path.read_text()))
    with pytest.raises(files.NotOurs):
        files.write_own(path, "{}", kind)
    files.remove_own(path, kind)
    assert path.read_text() == edited


def test_a_file_of_another_kind_or_of_another_program_is_kept(tmp_path):
    files.write_own(tmp_path / "report", "text", files.MARKDOWN)
    (tmp_path / "data").write_text('{"format":1,"rows":[]}')
    for name, kind in (("report", files.MACROS), ("report", files.CERTIFICATE), ("data", files.CERTIFICATE)):
        with pytest.raises(files.NotOurs):
            files.write_own(tmp_path / name, "new", kind)


def test_a_report_without_its_seal_is_known_by_its_opening(certify, folder):
    command = "check", "mean.proof", "--out", "out", "--macros", "out/k.tex"
    assert certify(*command).status == 0
    before = contents(folder / "out")
    for name, text in before.items():
        (folder / "out" / name).write_bytes(re.sub(rb'(, "seal": "|<!-- |% )written by .*?\w{16}("| -->)?', b"", text))
    assert contents(folder / "out") != before
    assert (certify(*command).status, contents(folder / "out")) == (0, before)


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("conclude >"), lambda path: path.unlink()])
def test_no_report_outlives_a_file_that_cannot_be_read(certify, folder, spoil):
    command = "check", "mean.proof", "--out", "out", "--macros", "out/k.tex"
    assert certify(*command).status == 0
    (folder / "out/notes.txt").write_text("mine")
    spoil(folder / "mean.proof")
    assert (certify(*command).status, list(contents(folder / "out"))) == (2, ["notes.txt"])


@pytest.mark.parametrize(
    "command",
    [
        ("prove", "a^5 + b^5 != c^5", "--assume", "a*b*c != 0", "--integer", "a,b,c", "--timeout", "0.05"),
        ("prove", "x >"),
        ("best", "C", "x > 0", "--minimize"),
        ("packing", 3, 7),
        ("design", "missing.csv", "--k", 1),
    ],
)
def test_no_certificate_outlives_a_run_that_has_none(certify, folder, command):
    (folder / "old.json").write_text('{"format":1,"kind":"claim"}')
    assert certify(*command, "--certificate", "old.json").status in (2, 3)
    assert not (folder / "old.json").exists()


def test_a_batch_leaves_only_its_own_certificates_and_the_users_files(certify, folder):
    command = "prove", "--batch", "batch.jsonl", "--certificates", "kept", "--jobs", 1
    (folder / "batch.jsonl").write_text('{"claim": "1 > 0"}\n{"claim": "2 > 0"}\n{"id": "c", "claim": "3 > 0"}\n')
    certify(*command)
    (folder / "kept/000009.json").write_text("mine")
    (folder / "batch.jsonl").write_text('{"claim": "1 >"}\n{"claim": "2 > 0"}\n')
    certify(*command)
    assert sorted(contents(folder / "kept")) == ["000002.json", "000009.json"]
    (folder / "kept/000002.json").write_text("mine")
    assert (certify(*command).status, (folder / "kept/000002.json").read_text()) == (2, "mine")


def test_a_macro_always_means_the_same_constant(certify, folder):
    def macros(*names):
        certify("check", *names, "--macros", "k.tex", "--jobs", 1, "--no-repairs")
        return dict(re.findall(r"newcommand\{\\(\w+C)\}\{(.*)\}", (folder / "k.tex").read_text()))

    lower, upper = folder / "lower/main.proof", folder / "upper/main.proof"
    files.write_whole({lower: BOUND.format(2), upper: BOUND.format(50)})
    assert macros(lower, upper) == macros(upper, lower) == {"constLowerMainC": "2", "constUpperMainC": "50"}
    for text in (BOUND.format("1/2"), "conclude >"):
        lower.write_text(text)
        assert macros(lower, upper) == {"constUpperMainC": "50"}


def test_resuming_asks_again_where_a_worker_died(certify, folder):
    lines = [Line(number, f'{{"claim": "{number} > 0"}}') for number in (1, 2, 3, 4)]
    (folder / "batch.jsonl").write_text("".join(line.text + "\n" for line in lines))
    reasons = ["the worker process crashed (status -9)", "the allowance of work ran out", "the worker process stalled"]
    earlier = [
        {"id": None, "verdict": "unknown", "reason": r, "input": x.digest} for x, r in zip(lines, reasons, strict=False)
    ]
    (folder / "answers").write_text("".join(json.dumps(answer) + "\n" for answer in earlier))
    run = certify("prove", "--batch", "batch.jsonl", "--resume", "answers", "--jobs", 1)
    answers = [json.loads(text) for text in (folder / "answers").read_text().splitlines()]
    assert [answer["verdict"] for answer in answers] == ["proved", "unknown", "proved", "proved"]
    assert (run.status, [answer["input"] for answer in answers]) == (3, [line.digest for line in lines])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(("closed", "status"), [(">&-", 2), ("2>&-", 0), ("<&-", 0)])
def test_a_closed_stream_is_no_verdict(closed, status):
    command = ["sh", "-c", f'"$0" -m certify prove "1 > 0" {closed}', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


def test_verify_takes_a_folder_of_reports(certify, folder):
    certify("check", "true.proof", "mean.proof", "--out", "out", "--jobs", 1)
    run = certify("verify", "out", "--json", "--jobs", 1)
    assert run.status == 0
    assert [each["file"] for each in run.json["certificates"]] == [
        f"out/certificates/{n}.json" for n in ("mean", "true")
    ]
    (folder / "out/certificates/report.json").write_text("spoiled")
    assert certify("verify", "out", "--jobs", 1).status == 2

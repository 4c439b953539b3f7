"""One session with the real command, through the client of the `mcp` package."""

import sys
from pathlib import Path

import pytest

import certify

mcp = pytest.importorskip("mcp")
portals = pytest.importorskip("anyio.from_thread")

SECRET = "hidden_name"
PROOF = "fix x\nassume x > 0\nconclude x + 1/x >= 2\n"
PAPER = r"""\documentclass{article}\begin{document}
\begin{proof} Let $x > 0$. Then \[ x^2 + 1 \ge 2x. \] %s \end{proof}
\end{document}"""


def listing(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The server's folder. Beside it are files that it must not read, and in it are links to them."""
    outside = tmp_path_factory.mktemp("server")
    inside = outside / "work"
    inside.mkdir()
    (outside / "private.proof").write_text(f"lemma {SECRET}(x : real): x^2 >= 0\n")
    (outside / "private.tex").write_text(rf"\[ y^2 + 31337 \ge 0 \] {SECRET}")
    (inside / "linked.proof").symlink_to(outside / "private.proof")
    (inside / "linked.tex").symlink_to(outside / "private.tex")
    (inside / "up").symlink_to(outside)
    (inside / "loop").symlink_to(inside / "loop")
    (inside / "own.proof").write_text("lemma own(x : real): x^2 >= 0\n")
    (inside / "true.proof").write_text("import own\n" + PROOF)
    (inside / "importer.proof").write_text("import linked\n" + PROOF)
    (inside / "part.tex").write_text(r"Also \[ x^4 + 1 \ge 2x^2. \]")
    inputs = r"\input{part} \input{../private} \input{linked} \input{up/private}"
    (inside / "paper.tex").write_text(PAPER % inputs)
    return inside


@pytest.fixture(scope="module")
def ask(folder):
    """Calls a method of the client. When the session ends, no file may have changed."""
    before = listing(folder.parent)
    environment = {"PYTHONPATH": str(Path(certify.__file__).parents[1])}
    command = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "certify", "mcp"], cwd=folder, env=environment
    )
    with portals.start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(command)) as client:
        yield lambda method, *arguments: portal.call(getattr(client, method), *arguments)
    assert listing(folder.parent) == before


@pytest.fixture(scope="module")
def call(ask):
    def answer(tool, **arguments):
        result = ask("call_tool", tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    return answer


@pytest.fixture(scope="module")
def refusal(ask):
    def message(tool, **arguments):
        result = ask("call_tool", tool, arguments)
        assert result.is_error
        return result.content[0].text

    return message


def test_the_tools_are_described_and_read_only(ask):
    tools = ask("list_tools").tools
    assert {tool.name for tool in tools} == {"prove", "best", "check", "paper", "verify", "library"}
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)


def test_the_guides_are_resources(ask):
    texts = {each.name: ask("read_resource", each.uri).contents[0].text for each in ask("list_resources").resources}
    assert texts["language"].startswith("# The proof language")
    assert texts["latex"].startswith("# LaTeX")


def test_a_proved_claim_has_a_certificate_that_verifies(call):
    answer = call("prove", claim="log(1 + x) <= x", assume=["x > -1"], certificate=True)
    assert answer["verdict"] == "proved"
    assert call("verify", text=answer["certificate"])["statement"][-1] == "conclude log(1 + x) <= x"
    assert call("verify", text=answer["certificate"], against="true.proof")["verdict"] == "rejected"


def test_false_and_empty_claims_are_not_proved(call):
    assert call("prove", claim="2^n >= n^2", assume=["n >= 1"], vars={"n": "integer"})["witness"] == {"n": "3"}
    assert call("prove", claim=r"x \lesssim 1", assume=["x > 1", "x < 0"])["verdict"] == "vacuous"


def test_best(call):
    found = call("best", constant="C", claim="x*y <= C*(x^2 + y^2)", direction="minimize")
    assert (found["value"], found["exact"]) == ("1/2", True)


def test_a_proof_is_given_as_text_or_as_a_file(call):
    assert call("check", text=PROOF)["verdict"] == "proved"
    assert call("check", text="conclude 1 > 2", repairs=False)["verdict"] == "refuted"
    assert call("check", file="true.proof")["verdict"] == "proved"


def test_the_library_is_searched(call):
    assert "fano" in call("library", words=["Fano"])["lemmas"][0]["name"]


def test_a_paper_includes_only_files_of_its_own_folder(call):
    text = str(call("paper", file="paper.tex"))
    assert "part.tex" in text
    assert "31337" not in text


@pytest.mark.parametrize(
    "name", ["../private.proof", "linked.proof", "up/private.proof", "../absent.proof", "loop", ".", "a\0b", None]
)
def test_no_tool_reads_outside_the_folder(refusal, folder, name):
    name = name or str(folder.parent / "private.proof")
    for tool in ("check", "paper", "verify"):
        assert "is not a file under the folder" in refusal(tool, file=name)
    assert "is not a file under the folder" in refusal("verify", text="{}", against=name)


def test_an_import_does_not_follow_a_link_out(refusal):
    assert "there is no module `linked`" in refusal("check", file="importer.proof")
    assert "there is no module `linked`" in refusal("verify", text="{}", against="importer.proof")


def test_text_is_never_taken_for_a_path(refusal):
    assert "<text>" in refusal("check", text="../private.proof")
    assert "must be a certificate" in refusal("verify", text="../private.proof")


def test_bad_input_is_an_error_with_its_place(refusal):
    assert "claim:1:" in refusal("prove", claim="x + <= 1")
    assert "timeout must be" in refusal("prove", claim="x <= x", timeout=-1)
    assert "either" in refusal("check")

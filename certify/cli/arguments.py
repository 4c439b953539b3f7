"""The commands' arguments and help. This module imports nothing heavy, so that `--help` is instant."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence

from certify import __version__
from certify.tasks import DESIGN_SECONDS, MAX_JOBS, MAX_SECONDS, MAX_WORDS, PACKING_SECONDS, SECONDS, VERIFY_SECONDS

_OVERVIEW = """\
examples:
  certify paper main.tex --out audit
  certify prove 'log(1 + x) <= x' --assume 'x > -1'
  certify best C '2*x*y <= C*(x^2 + y^2)' --minimize
  certify draft paper.tex > lemma.proof
  certify check lemma.proof --out audit
  certify verify audit/certificates

exit status: 0 proved, 1 refuted or vacuous, 2 bad input or usage, 3 unknown
`certify COMMAND --help` tells more."""


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= MAX_SECONDS:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"give a number of seconds above 0 and at most {MAX_SECONDS:,}, not {text.strip()!r}")


def _jobs(text: str) -> int:
    if not re.fullmatch("[0-9]{1,4}", text) or not 1 <= int(text) <= MAX_JOBS:
        raise ArgumentTypeError(f"give a whole number from 1 to {MAX_JOBS}, not {text.strip()!r}")
    return int(text)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _declarations(text: str) -> list[tuple[str, str]]:
    """`x, y : vec`, or names alone, which are then real."""
    names, colon, sort = text.partition(":")
    if not _names(names) or (colon and not sort.strip()):
        raise ArgumentTypeError(f"write names and their sort, as in 'x, y : vec', not {text.strip()!r}")
    return [(name, sort.strip() or "real") for name in _names(names)]


def _shielded(argument: str) -> str:
    """argparse would take `-x^2<=0` for an option, but not with a space before it. `_formula` removes that."""
    is_option = re.fullmatch(r"--?|--?[A-Za-z][\w-]*|--[a-z]{2}[a-z-]*=.*", argument, re.DOTALL)
    return f" {argument}" if argument.startswith("-") and not is_option else argument


def _formula(text: str) -> str:
    return text.removeprefix(" ")


def _add_timeout(parser: ArgumentParser, default: float, what: str) -> None:
    text = f"seconds {what} (default {default:g})"
    parser.add_argument("--timeout", type=_seconds, default=default, metavar="S", help=text)


def _add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=_jobs, metavar="N", help="worker processes (default: one for each core)")


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _add_result(parser: ArgumentParser) -> None:
    _add_json(parser)
    parser.add_argument("--certificate", metavar="FILE", help="write the certificate here, for `verify`")


def _add_context(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--assume", type=_formula, action="append", default=[], metavar="F", help="an assumption; may be repeated")
    add("--integer", type=_names, action="extend", default=[], metavar="n,k", help="integer names; the rest are real")
    text = "names and their sort, such as 'x, y : vec' or 'X : random real'; may be repeated"
    add("--var", type=_declarations, action="extend", default=[], metavar="'x : SORT'", help=text)


def _add_audit(parser: ArgumentParser, out: str | None) -> None:
    add = parser.add_argument
    text = "write the reports and certificates here" + (f" (default {out})" if out else "")
    add("--out", default=out, metavar="DIR", help=text)
    _add_json(parser)
    add("--macros", metavar="FILE.tex", help="write the proved constants here, as LaTeX macros")
    add("--slack", action="store_true", help="measure the room in each step, and name the one most worth improving")
    add("--repairs", action=BooleanOptionalAction, default=True, help="look for a repair of each refuted step")
    add("--verbose", action="store_true", help="show every step, with how it was proved")
    _add_timeout(parser, SECONDS, "for each search")
    _add_jobs(parser)


def _paper(parser: ArgumentParser) -> None:
    """Audit a paper from its LaTeX source, as it is.

    certify paper main.tex
    certify paper main.tex --out audit --watch
    certify paper main.tex --at proofs.tex:214
    """
    add = parser.add_argument
    add("main", metavar="MAIN.tex", help="the paper's main file, or a part of a paper")
    add("--out", metavar="DIR", help="write the report and the certificates here")
    add("--at", default="", metavar="FILE:LINE", help="judge only the links on this line, and show them in full")
    _add_json(parser)
    add("--verbose", action="store_true", help="show every link, with how it was read")
    add("--watch", action="store_true", help="judge again on each save, only the links that changed")
    _add_jobs(parser)


def _prove(parser: ArgumentParser) -> None:
    """Prove one claim for all values, or refute it; or a batch of claims.

    certify prove 'log(1 + x) <= x' --assume 'x > -1'
    certify prove '2^n >= n^2' --assume 'n >= 1' --integer n --repair
    certify prove '\\sqrt{ab} \\le \\frac{a+b}{2}' --assume 'a > 0, b > 0'
    certify prove '\\langle x, y \\rangle \\le \\|x\\| \\|y\\|' --var 'x, y : vec'
    certify prove --batch claims.jsonl --certificates certificates > answers.jsonl
    """
    parser.add_argument("claim", type=_formula, nargs="?", metavar="CLAIM", help="a formula, plain or in LaTeX")
    _add_context(parser)
    _add_result(parser)
    parser.add_argument("--repair", action="store_true", help="if it is false, look for the smallest repair")
    _add_timeout(parser, SECONDS, "for each claim")
    add = parser.add_argument_group("batches").add_argument
    add("--batch", metavar="FILE.jsonl", help="claims, one JSON object a line; - is standard input")
    add("--jobs", type=_jobs, metavar="N", help="worker processes (default: one for each core)")
    add("--certificates", metavar="DIR", help="write a certificate here for each claim that is decided")
    add("--resume", metavar="ANSWERS.jsonl", help="write the answers to this file, after those that it already has")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _best(parser: ArgumentParser) -> None:
    """Find the best constant in one claim.

    certify best C '2*k + 2*sqrt(2*k*v) + 2*v <= C*(k + v)' --minimize --assume 'k >= 1, v > 0'
    certify best c 'sin(x) >= c*x' --maximize --assume '0 <= x <= pi/2'
    """
    parser.add_argument("constant", metavar="C", help="the constant's name")
    text = "a formula, plain or in LaTeX; or `f \\lesssim g`; it may end in `for n large enough`"
    parser.add_argument("claim", type=_formula, metavar="CLAIM", help=text)
    direction = parser.add_mutually_exclusive_group(required=True)
    for word, end in (("minimize", "least"), ("maximize", "greatest")):
        text = f"find the {end} value that works"
        direction.add_argument(f"--{word}", dest="direction", action="store_const", const=word, help=text)
    _add_context(parser)
    _add_result(parser)
    _add_timeout(parser, SECONDS, "for the search")


def _check(parser: ArgumentParser) -> None:
    """Audit proof files.

    certify check lemma.proof
    certify check lemma.proof --slack --out audit
    certify check lemma.proof --watch --macros constants.tex
    """
    parser.add_argument("files", nargs="+", metavar="FILE", help="a proof file, or a folder of them")
    _add_audit(parser, out=None)
    parser.add_argument("--watch", action="store_true", help="check again on each save, proving only what changed")


def _all(parser: ArgumentParser) -> None:
    """Audit the bundled theorems, or every proof in a folder, and write the reports.

    certify all
    certify all my-paper/proofs --out my-paper/audit
    """
    parser.add_argument("folder", nargs="?", metavar="DIR", help="default: the bundled theorems and their instances")
    _add_audit(parser, out="audit")


def _verify(parser: ArgumentParser) -> None:
    """Re-check certificates with the kernel alone.

    certify verify audit/certificates
    certify verify audit/certificates/lemma.json --against lemma.proof
    """
    parser.add_argument("files", nargs="+", metavar="FILE", help="a certificate, or a folder of them")
    parser.add_argument("--against", metavar="X.proof", help="also demand that it proves this file's statement")
    parser.add_argument("--expanded", action="store_true", help="print statements as the kernel does, unabbreviated")
    _add_json(parser)
    _add_timeout(parser, VERIFY_SECONDS, "for each certificate")
    _add_jobs(parser)


def _draft(parser: ArgumentParser) -> None:
    """Print a proof file drafted from a paper's lemmas and their proofs.

    certify draft paper.tex --lemma lem:descent > lemma.proof
    """
    parser.add_argument("paper", metavar="PAPER.tex", help="a whole paper, or a part of one")
    parser.add_argument("--lemma", metavar="LABEL", help="only the statement with this label")


def _library(parser: ArgumentParser) -> None:
    """List or search the library's lemmas.

    certify library
    certify library fano
    certify library --trusted
    """
    parser.add_argument("words", nargs="*", metavar="WORD", help="show in full the lemmas that mention all of these")
    parser.add_argument("--trusted", action="store_true", help="only those that are taken from a source, unproved")
    _add_json(parser)


def _mcp(_: ArgumentParser) -> None:
    """Serve these commands to a language model, over standard input and output.

    certify mcp
    """


def _packing(parser: ArgumentParser) -> None:
    """Find a checked packing of sparse binary words, and bound the largest one.

    certify packing 12 6 --distance 6
    certify packing 64 8 --json
    """
    add = parser.add_argument
    add("d", type=int, metavar="D", help="the words' length")
    add("k", type=int, metavar="K", help="the number of ones in each")
    add("--distance", type=int, metavar="H", help="the least Hamming distance (default K/2)")
    add("--max-words", type=int, default=MAX_WORDS, metavar="M", help=f"stop at this many (default {MAX_WORDS})")
    _add_result(parser)
    _add_timeout(parser, PACKING_SECONDS, "for the search")


def _design(parser: ArgumentParser) -> None:
    """Certify a design matrix's restricted eigenvalues, and bounds on its minimax risk.

    certify design X.csv --k 2 --sigma 0.5
    certify design Sigma.npy --k 2 --covariance --n 500
    """
    add = parser.add_argument
    add("file", metavar="X.csv", help="a row for each observation, as text or .npy")
    add("--k", type=int, required=True, metavar="K", help="the sparsity; the eigenvalues are those at 2K")
    add("--sigma", default="1", metavar="S", help="the noise's standard deviation (default 1)")
    add("--covariance", action="store_true", help="the matrix is the covariance of a random design")
    add("--n", type=int, dest="samples", metavar="N", help="the number of observations, with --covariance")
    add("--header", action=BooleanOptionalAction, help="whether the first row holds names (default: detect)")
    add("--row-names", action=BooleanOptionalAction, help="whether the first column holds names (default: detect)")
    _add_result(parser)
    _add_timeout(parser, DESIGN_SECONDS, "for the search")


# Each has a summary and then examples as its docstring.
_COMMANDS: list[Callable[[ArgumentParser], None]] = [
    _paper,
    _prove,
    _best,
    _check,
    _all,
    _verify,
    _draft,
    _library,
    _mcp,
    _packing,
    _design,
]


def _misuse_of_prove(given: Namespace) -> str:
    if (given.claim is None) == (given.batch is None):
        return "give either a CLAIM or --batch FILE.jsonl"
    single, batch = ("assume", "integer", "var", "certificate", "repair"), ("certificates", "resume", "scheduler")
    wrong, needs = (batch, "--batch") if given.batch is None else (single, "a single CLAIM")
    return next((f"--{option} goes only with {needs}" for option in wrong if getattr(given, option)), "")


def parse(argv: Sequence[str]) -> Namespace:
    """On `--help` or misuse, print and exit."""
    top = ArgumentParser(
        prog="certify",
        description="Audit the quantitative steps of mathematical proofs.",
        epilog=_OVERVIEW,
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"certify {__version__}")
    commands = top.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for fill in _COMMANDS:
        summary, _, examples = (fill.__doc__ or "").partition("\n\n")
        epilog = "\n  ".join(["examples:", *map(str.strip, examples.strip().splitlines())])
        look = {"description": summary, "epilog": epilog, "formatter_class": RawDescriptionHelpFormatter}
        fill(commands.add_parser(fill.__name__.lstrip("_"), help=summary, allow_abbrev=False, **look))  # type: ignore[arg-type]
    takes_formulas = bool(argv) and argv[0] in ("prove", "best")
    given, extra = top.parse_known_args([*map(_shielded, argv)] if takes_formulas else argv)
    if given.command is None:
        top.exit(2, top.format_help())
    if extra:
        hint = ". Put each formula in quotes, with its own --assume" if takes_formulas else ""
        commands.choices[given.command].error(f"unrecognized arguments: {' '.join(extra)}{hint}")
    for name, sort in given.var if takes_formulas else ():
        if dict(given.var)[name] != sort or (name in given.integer and sort != "integer"):
            commands.choices[given.command].error(f"`{name}` is given two sorts")
    if given.command == "prove" and (misuse := _misuse_of_prove(given)):
        commands.choices["prove"].error(misuse)
    return given

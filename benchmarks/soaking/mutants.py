"""Mutation testing of the kernel: weaken one check, or shift one comparison, and see whether a test notices.

No file is changed. Each mutant is one function's code, swapped in a forked process that runs the tests that reach it.
"""

import ast
import gc
import os
import pickle
import signal
import sys
import time
import traceback
from collections import Counter, defaultdict
from pathlib import Path
from types import CodeType, FunctionType

import pytest
from _pytest.runner import runtestprotocol

import certify.kernel
from certify.kernel.errors import Rejected
from certify.kernel.scalar.context import EMPTY

KERNEL, TESTS = Path(certify.kernel.__file__).parent, Path(__file__).parents[2] / "tests"
SUITES = ["scalar", "counterexample/test_witness.py"]
SUITES += [f"sparse/test_kernel_{name}.py" for name in ("design", "packing", "limits")]
SUITES += [
    f"logic/test_{name}.py" for name in ("rules", "certificates", "pitfalls", "guards", "forgeries", "judgements")
]
SLOW = "slice or fresh_process or imports or random_terms or no_mutation or threads"
SHIFTED = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.LtE: ast.Lt, ast.GtE: ast.Gt}


def _weaker(node):
    """Parts of a condition, each with a replacement that makes the condition hold more often."""
    if isinstance(node, ast.BoolOp):
        for part in node.values if isinstance(node.op, ast.And) else ():
            yield from _weaker(part)
    if not (isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And)):
        yield node, ast.Constant(True)
    if isinstance(node, ast.Compare):
        yield from _shifts(node, (ast.Lt, ast.Gt))


def _shifts(node, kinds):
    for i, op in enumerate(node.ops):
        if isinstance(op, kinds):
            yield (
                node,
                ast.Compare(node.left, [*node.ops[:i], SHIFTED[type(op)](), *node.ops[i + 1 :]], node.comparators),
            )


def _changes(node):
    """Each change: the lines whose rejections bear on it, if it is in a check; the old node; and the new."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("require", "at_most"):
        check = node.args[0]
        for old, new in _weaker(check) if node.func.id == "require" else [(check, ast.Constant(0))]:
            yield range(node.lineno, node.end_lineno + 1), old, new
    elif isinstance(node, ast.If) and any(
        f"raise {e}" in ast.unparse(node.body[0])[:20] for e in ("Rejected", "TooL", "Disagree", "OutOf")
    ):
        either = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.Or)
        for old in node.test.values if either else [node.test]:
            yield range(node.lineno, node.end_lineno + 1), old, ast.Constant(False)
    elif isinstance(node, ast.Compare):
        yield from ((None, old, new) for old, new in _shifts(node, tuple(SHIFTED)))
    elif isinstance(node, ast.Constant) and node.value in (">", ">="):
        yield None, node, ast.Constant(">=" if node.value == ">" else ">")
    else:
        for child in ast.iter_child_nodes(node):
            yield from _changes(child)


def _mutants(pattern):
    found = []
    for path in sorted(KERNEL.glob(pattern)):
        tree = ast.parse(path.read_text())
        for scope in (tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))):
            for function in (node for node in scope.body if isinstance(node, ast.FunctionDef)):
                name = function.name if scope is tree else f"{scope.name}.{function.name}"
                found += [(str(path), tree, name, *change) for change in _changes(function)]
    return sorted(found, key=lambda mutant: mutant[3] is None)  # the checks first


def _codes(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from (inner, *_codes(inner))


def _install(function, tree, old, new):
    class Swap(ast.NodeTransformer):
        def visit(self, node):
            return new if node is old else self.generic_visit(node)

    module = compile(ast.fix_missing_locations(Swap().visit(tree)), function.__code__.co_filename, "exec")
    function.__code__ = next(code for code in _codes(module) if code.co_qualname == function.__code__.co_qualname)


def _forked(job, *arguments):
    """The job's result, or None if it dies."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            with open(writer, "wb") as pipe:
                pickle.dump(job(*arguments), pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None


class Hunt:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, pattern, positions, deadline):
        self.mutants, self.deadline = _mutants(pattern)[positions.start : positions.stop], deadline

    def passes(self, item):
        for cache in self.caches:
            cache.cache_clear()
        EMPTY.__init__({})
        return all(report.passed for report in runtestprotocol(item, log=False))

    def survey(self, items):
        """For each function, and each line that rejects, the passing tests that reach it, quickest first."""
        reaching, seen, cost = defaultdict(list), set(), {}

        def note(error, *_):
            frame = sys._getframe()
            while frame := frame.f_back:
                lines.add((frame.f_code.co_filename, frame.f_lineno))

        Rejected.__init__, lines = note, set()
        for i, item in enumerate(items):
            start = time.process_time()
            sys.settrace(lambda frame, *_: seen.add(frame.f_code))
            passed = self.passes(item)
            sys.settrace(None)
            cost[i] = time.process_time() - start
            for key in lines | {(code.co_filename, code.co_qualname) for code in seen} if passed else ():
                reaching[key].append(i)
            seen.clear()
            lines.clear()
        return {key: sorted(tests, key=cost.get) for key, tests in reaching.items()}

    def killer(self, items, tests, *mutant):
        """The first test that fails, or -1."""
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_VIRTUAL, 30)
        _install(*mutant)
        return next((i for i in tests if not self.passes(items[i])), -1)

    def pytest_runtestloop(self, session):
        live = gc.get_objects()
        functions = {(f.__code__.co_filename, f.__code__.co_qualname): f for f in live if type(f) is FunctionType}
        self.caches = [c for c in live if type(c).__name__ == "_lru_cache_wrapper" and "certify.kernel" in c.__module__]
        gc.freeze()
        reaching, counts, killers = _forked(self.survey, session.items), Counter(), set()

        def reach(mutant):
            path, _, name, lines, *_ = mutant
            return dict.fromkeys(i for place in lines or [name] for i in reaching.get((path, place), ()))

        for mutant in sorted(self.mutants, key=lambda m: (m[3] is None, len(reach(m)))):
            if time.monotonic() > self.deadline:
                break
            path, tree, name, lines, old, new = mutant
            tests = sorted(reach(mutant), key=lambda i: i not in killers)
            killer = _forked(self.killer, session.items, tests, functions[path, name], tree, old, new) if tests else -1
            killers.add(killer)
            counts[f"{'check' if lines else 'comparison'} {'survived' if killer == -1 else 'killed'}"] += 1
            if killer == -1:
                place = f"{Path(path).relative_to(KERNEL)}:{old.lineno} {name}"
                print(f"survived {place}: {ast.unparse(old)}  ->  {ast.unparse(new)}", flush=True)
        print(f"mutants: {counts.total()} of {len(self.mutants)}: {dict(counts)}", flush=True)
        return True


def hunt(pattern, positions, deadline):
    arguments = [
        "-qs",
        "--tb=no",
        "-p",
        "no:cacheprovider",
        "-k",
        f"not ({SLOW})",
        *(str(TESTS / name) for name in SUITES),
    ]
    pytest.main(arguments, plugins=[Hunt(pattern, positions, deadline)])

"""Importing this loads all that a scalar search may need, so that no claim's `seconds` holds an import."""

from importlib import import_module
from pkgutil import iter_modules, walk_packages

import numpy.ma  # noqa: F401  # numpy loads it late, for `unique`

import certify.search
from certify.batch.answers import Settings, reply_to
from certify.batch.lines import Line

for _package in iter_modules(certify.search.__path__, "certify.search."):
    if _package.name.rpartition(".")[2] not in (
        "methods",
        "models",
        "variants",
    ):  # a batch of scalar claims never needs these
        _paths = getattr(import_module(_package.name), "__path__", [])
        for _module in walk_packages(_paths, f"{_package.name}."):
            import_module(_module.name)
for _claim in ("log(1 + x^2) <= x^2", "exp(x) <= 1 + x + x^2"):  # libraries load more of themselves on first use
    reply_to(Line(0, f'{{"claim": "{_claim}"}}'), Settings(seconds=1))

"""The command `mcp`."""

from argparse import Namespace
from importlib.util import find_spec

from certify.language import InputError
from certify.tasks import PROVED


def mcp(_: Namespace) -> int:
    if find_spec("mcp") is None:
        raise InputError("the server needs the package `mcp`", fix="install certify with its extra: certify[mcp]")
    from certify.server import serve

    serve()
    return PROVED

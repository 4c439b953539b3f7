"""`certify mcp`: the Python API as tools for a language model, over standard input and output."""

from __future__ import annotations

from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.resources import TextResource
from mcp.types import ToolAnnotations

from certify import __version__
from certify.bundled import DOCS
from certify.files import read_only_under

from .tools import TOOLS

INSTRUCTIONS = """\
certify decides the quantitative steps of proofs. Only its kernel gives verdicts, and only `proved` means true:
`unknown` decides nothing, and `vacuous` means that the assumptions contradict each other. Each answer repeats the claim
as it was read; compare that with what you meant, and report it with the verdict. Read certify://guide/language before
you write a proof file, and certify://guide/latex for the LaTeX that is understood."""

_GUIDES = {
    "language": "The syntax of formulas and of proof files.",
    "latex": "The LaTeX that is read: vectors, expectations, sums, integrals, limits and orders.",
}


def serve() -> None:
    """Answer one client until it closes the input."""
    read_only_under(Path.cwd())
    server = MCPServer("certify", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for tool in TOOLS:
        server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    for name, description in _GUIDES.items():
        text = (DOCS / f"{name}.md").read_text(encoding="utf-8")
        uri = f"certify://guide/{name}"
        server.add_resource(
            TextResource(uri=uri, name=name, description=description, mime_type="text/markdown", text=text)
        )
    server.run()

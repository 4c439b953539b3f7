"""Where the bundled theorems the lemma library and the guides are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel holds proofs/ inside the package, and a checkout holds it beside the package.
PROOFS = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"
DOCS = PROOFS.parent / "docs"  # a wheel holds only those that the server offers
LIBRARY = PROOFS / "library"

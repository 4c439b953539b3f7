"""Writing files: none is left half-written, only our own are replaced, and no old result passes for a new one.

The server also keeps reading to one folder.
"""

import errno
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

_READABLE = "CERTIFY_READ_ONLY_UNDER"  # in the environment, which the workers inherit


def read_only_under(folder: Path) -> None:
    """From now on `may_read` admits only files under this folder, here and in the workers that start later."""
    os.environ[_READABLE] = str(folder.resolve())


def may_read(path: Path) -> bool:
    """Whether this is a plain file that, with its links followed, is within the folder to which reading is kept."""
    try:
        target = path.resolve()
        return target.is_relative_to(os.environ.get(_READABLE, target)) and target.is_file()
    except (OSError, ValueError, RuntimeError):  # a name that is too long or has a null, or a loop of links
        return False


def write_whole(texts: Mapping[Path, str]) -> None:
    """Write each text to its path. No path is touched until every text is on the disk."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in texts}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
            if not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(texts[path], encoding="utf-8", newline="\n")
        for path, draft in drafts.items():
            draft.replace(path)
    except BaseException as why:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        if isinstance(why, OSError):
            why.filename = str(path)  # and not its draft's
        raise


class Kind(NamedTuple):
    """A kind of file that certify writes."""

    opening: str  # a pattern for how one begins, which decides if it has no seal
    comment: str = ""  # a last line that holds the seal, if the format has room for one


CERTIFICATE = Kind(r'\{"format":\d+,"kind":"(claim|theorem|packing|design)"')
MACROS = Kind(r"% Constants checked by certify\.", "% {}\n")
MARKDOWN = Kind(r"# Audit report\n\n\*\*\w+\.\*\* [\d,]+ theorems?: ", "<!-- {} -->\n")
HTML = Kind(r'(?s)<!DOCTYPE html>.*<p class="masthead"><span>Audit report</span><span>certify ', "<!-- {} -->\n")
SUMMARY = Kind(r'\{"verdict": "\w+", "theorems": \[')  # its seal is its last key

INDEX = "report.json"  # in a folder of reports; it lists the other files
_KINDS = {".json": CERTIFICATE, ".md": MARKDOWN, ".html": HTML, ".tex": MACROS}
_SEAL = "written by certify, which replaces it only if it is unchanged: "
_SEALED = re.compile(rf"(?s)(.*{_SEAL})([0-9a-f]{{16}})(.*)")
_LONGEST = 2**28  # bytes: a longer file is none of ours, and is not read


class NotOurs(OSError):
    def __init__(self, path: Path) -> None:
        message = "this file exists, and certify did not write it as it now stands; move it, or name another"
        super().__init__(errno.EEXIST, message, str(path))


def _digest(before: str, after: str) -> str:
    return blake2b(f"{before}{after}".encode(errors="surrogateescape"), digest_size=8).hexdigest()


def _around_the_seal(text: str, kind: Kind) -> tuple[str, str]:
    if kind is SUMMARY:
        return text.removesuffix("}") + f', "seal": "{_SEAL}', '"}\n'
    start, end = kind.comment.split("{}")
    return text.removesuffix("\n") + f"\n{start}{_SEAL}", end


def _sealed(text: str, kind: Kind) -> str:
    """The text with a digest of itself, by which a later run sees whether anyone has changed it."""
    if kind is CERTIFICATE:
        return text
    before, after = _around_the_seal(text, kind)
    return before + _digest(before, after) + after


def _own_text(path: Path, kind: Kind) -> str | None:
    """The file's text if certify wrote it, and it is unchanged. An empty file holds nothing to lose."""
    if not path.is_file() or path.stat().st_size > _LONGEST:
        return None
    with path.open(encoding="utf-8", errors="surrogateescape") as stream:
        text = stream.read(100 if kind is CERTIFICATE else -1)
    if kind is not CERTIFICATE and (sealed := _SEALED.fullmatch(text)):
        before, digest, after = sealed.groups()
        same_kind = after == _around_the_seal("", kind)[1]
        return text if same_kind and digest == _digest(before, after) else None
    return text if not text or re.match(kind.opening, text) else None


def is_stream(path: Path) -> bool:
    """Such as /dev/stdout, or a pipe."""
    return path.parent == Path("/dev") or (path.exists() and not path.is_file() and not path.is_dir())


def require_replaceable(path: Path, kind: Kind) -> None:
    """Raise NotOurs if writing here would cost someone a file."""
    if os.path.lexists(path) and not is_stream(path) and _own_text(path, kind) is None:
        raise NotOurs(path)


def remove_own(path: Path, kind: Kind) -> None:
    """Remove an earlier result, so that it cannot pass for this run's. Any other file is left alone."""
    if not is_stream(path) and _own_text(path, kind):
        path.unlink(missing_ok=True)


def write_own(path: Path, text: str, kind: Kind) -> None:
    """Write one file, which may replace only an earlier one of its kind."""
    require_replaceable(path, kind)
    if is_stream(path):
        path.write_text(text, encoding="utf-8")
    else:
        write_whole({path: _sealed(text, kind)})


def is_summary(path: Path) -> bool:
    """Whether this is the index of a folder of reports, and so no certificate."""
    if path.name != INDEX or not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as stream:
        return re.match(r'\s*\{\s*"format"', text := stream.read(_LONGEST)) is None and '"certificates":' in text


def _kind(name: str) -> Kind:
    return SUMMARY if name == INDEX else _KINDS[PurePosixPath(name).suffix]


def _listed(folder: Path) -> list[str]:
    """The files that the last run wrote in the folder, by their names in it."""
    names = ["report.html", "report.md"]
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        summary = json.loads(_own_text(folder / INDEX, SUMMARY) or "")
        listed = [*summary["certificates"], *summary.get("files", ())]
        names += [name for name in listed if re.fullmatch(r"([\w-]+/)*[\w-]+(\.[\w-]+)*\.(json|md|html|tex)", name)]
    return [*names, INDEX]


def require_folder(folder: Path, names: Iterable[str] = ("report.html", "report.md", INDEX)) -> None:
    """Raise NotOurs if the folder holds another's file under one of these names. Call it before the work, too."""
    for name in names:
        require_replaceable(folder / name, _kind(name))


def clear_folder(folder: Path) -> None:
    """Remove what the last run wrote in the folder, and nothing else."""
    for name in _listed(folder):
        remove_own(folder / name, _kind(name))


def write_folder(folder: Path, summary: Mapping[str, Any], texts: Mapping[str, str]) -> list[Path]:
    """Write `summary` as report.json, and each text under its name: all of them, or none.

    A name that ends in .json is a certificate's. What the last run wrote and this one does not is removed.
    """
    certificates = [name for name in texts if _kind(name) is CERTIFICATE]
    others = [name for name in texts if name not in certificates]
    texts = {**texts, INDEX: json.dumps({**summary, "certificates": certificates, "files": others})}
    require_folder(folder, texts)
    stale = [name for name in _listed(folder) if name not in texts]
    files = {folder / name: _sealed(text, _kind(name)) for name, text in texts.items()}
    write_whole(files)
    for name in stale:
        path = folder / name
        if path.is_file() and not any(path.samefile(written) for written in files):  # some systems ignore case
            remove_own(path, _kind(name))
    return list(files)

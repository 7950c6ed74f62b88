"""A digest of the source code that a kernel is built from: its module and all that imports."""

import ast
import hashlib
import importlib.util
import re
import sys
import sysconfig
import time
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_ENGINE = __name__.partition(".")[0]
_STARTED = time.time()
_DEFINITION = re.compile(rb"^(@|def |class )", re.MULTILINE)
_TYPES_ONLY = "TYPE_CHECKING", "typing.TYPE_CHECKING"
_LIBRARY_ROOTS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def _imported_names(block: ast.AST, package: str | None) -> Iterator[str]:
    """Yield every name that the imports outside functions could have loaded as a module."""
    for node in ast.iter_child_nodes(block):
        if isinstance(node, ast.If) and ast.unparse(node.test) in _TYPES_ONLY:
            # Its body never runs. Counting it would tie the digest to what else is imported.
            yield from _imported_names(ast.Module(node.orelse, []), package)
        elif isinstance(node, ast.If | ast.Try | ast.ExceptHandler):
            yield from _imported_names(node, package)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _parse_imports(source: bytes) -> ast.Module:
    """Parse no further than the first definition after the last import, which speeds each start."""
    definition = _DEFINITION.search(source, max(source.rfind(b"import"), 0))
    try:
        return ast.parse(source[: definition.start()] if definition else source)
    except SyntaxError:  # The cut fell inside a string, or after a decorator.
        return ast.parse(source)


@cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """Return the digest of a module's source and the names that it imports."""
    module = sys.modules[name]
    path = Path(str(module.__file__))
    source = path.read_bytes()
    imports = list(_imported_names(_parse_imports(source), module.__package__))
    if _STARTED < path.stat().st_mtime <= time.time():
        source += uuid.uuid4().bytes  # Edited since the start: it may not be what was imported.
    return hashlib.sha256(source).digest(), imports


def _is_tracked(name: str, home: str) -> bool:
    """Track the engine, the kernel's own package and any code that is not installed."""
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    ours = name.partition(".")[0] in (_ENGINE, home)
    return file.endswith(".py") and (ours or not file.startswith(_LIBRARY_ROOTS))


@cache
def source_digest(module: str) -> bytes | None:
    """Digest a module and all that it imports, or return None if it has no source file."""
    home = module.partition(".")[0]
    digests: dict[str, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in digests and _is_tracked(name, home):
            digests[name], imports = _read_module(name)
            pending += imports
    return hashlib.sha256(b"".join(sorted(digests.values()))).digest() if digests else None

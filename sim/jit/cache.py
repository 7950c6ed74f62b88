"""A disk cache for compiled kernels that notices edits in the modules they import.

Numba's own cache looks only at the file that defines a kernel, so it goes on running old
machine code after a callee, a constant or a record in another file has changed. Here every
entry is one file, named after a digest of all it was built from. There is no index to keep
consistent, so any number of processes can fill and prune the cache at once.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from sim.jit.sources import source_digest

DIRECTORY = Path(os.environ.get("JOUNCE_CACHE_DIR") or user_cache_path("jounce") / "kernels")
MAX_BYTES = 128 * 2**20
MAX_IDLE_SECONDS = 60 * 24 * 3600
_ENTRY, _PARTIAL = ".kernel", ".kernel-partial"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def prune(directory: Path, max_bytes: int = MAX_BYTES) -> None:
    """Delete the entries that have lain idle too long, then the least recently used."""
    entries = []
    for path in directory.iterdir():
        if path.suffix in (_ENTRY, _PARTIAL):
            with contextlib.suppress(FileNotFoundError):  # Another process may be pruning too.
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
    kept = 0
    for last_used, size, path in sorted(entries, reverse=True):
        kept += size
        if kept > max_bytes or last_used < time.time() - MAX_IDLE_SECONDS:
            path.unlink(missing_ok=True)


def is_writable() -> bool:
    """Tell whether compiled kernels can be stored."""
    with contextlib.suppress(OSError):
        DIRECTORY.mkdir(parents=True, exist_ok=True)
    return DIRECTORY.is_dir() and os.access(DIRECTORY, os.W_OK)


class KernelCache(NullCache):
    """Stores the compiled form of one kernel."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        # The source says nothing about the values a closure captured, so those are not cached.
        module = function.__module__ or ""  # Under ``exec`` there may be none.
        self._sources = None if function.__closure__ else source_digest(module)
        self._line = function.__code__.co_firstlineno

    def _path(self, signature: object) -> Path:
        toolchain = sys.version_info[:2], numba.__version__, np.__version__
        settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
        processor = cpu_target.target_context.codegen().magic_tuple()
        key = self._sources, self._line, signature, toolchain, settings, processor
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return DIRECTORY / f"{self._name}-{digest}{_ENTRY}"

    def holds(self, signature: object) -> bool:
        """Tell whether there is an entry for the present source, compiler and processor."""
        return self._path(signature).is_file()

    def load_overload(self, sig: object, target_context: Any) -> Any:
        """Return the stored kernel, or None if it has to be compiled."""
        path = self._path(sig)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)  # Pruning goes by the time of last use.
        # Numba's cache imports the whole compiler at this point; running needs only the runtime.
        rtsys.initialize(target_context)
        return CompileResult._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, sig: object, cres: Any) -> None:
        """Store a kernel. An unwritable cache costs time but is not an error."""
        if self._sources is None or cres.library.has_dynamic_globals or not is_writable():
            return
        payload = dumps(cres._reduce())
        partial = DIRECTORY / f"{uuid.uuid4().hex}{_PARTIAL}"
        with contextlib.suppress(OSError):
            partial.write_bytes(hashlib.sha256(payload).digest() + payload)
            partial.replace(self._path(sig))
            prune(DIRECTORY)

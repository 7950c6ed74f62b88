"""Runs a job on a Dask cluster. Importing this needs the ``cluster`` extra."""

import copy
import functools
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from pathlib import Path
from typing import Any

import distributed

from sandbox.analysis.search.job import Job, Result
from sandbox.analysis.search.ranges import Values
from sandbox.errors import InputError
from sandbox.timeline.recording_format import engine_version

_CONNECT_SECONDS = 10
_IN_FLIGHT = 2000  # Enough to keep a large cluster busy, and to spare its scheduler.
_engine = functools.cache(engine_version)


def _run(job: Job, values: Values, engine: str) -> Result:
    if (theirs := _engine()) != engine:
        raise InputError(f"a worker has Jounce {theirs}, and this is {engine}")
    return job.run(values)


class ClusterWorkers:
    """Dask gives the runs of a worker that dies to the others."""

    def __init__(
        self, job: Job, address: str, plugins: Sequence[Path], tell: Callable[[str], None]
    ) -> None:
        self._source = f"--scheduler {address}"
        for name in "distributed", "distributed.client":  # Each has a level of its own.
            logging.getLogger(name).setLevel(logging.CRITICAL)  # We word the failures.
        warnings.filterwarnings("ignore", "Sending large graph")  # The job is sent only once.
        dask: Any = distributed
        try:
            self._client = client = dask.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{self._source}: cannot connect ({error})") from None
        if not client.nthreads():
            tell(f"{self._source}: waiting for its first worker")
        self._plugins, self._job = plugins, job
        self._shared: Any = None

    def _share(self) -> None:
        for path in self._plugins:
            self._client.upload_file(str(path))
        # As a task's result it can be made again, while scattered data dies with its worker.
        self._shared = self._client.submit(copy.copy, self._job, pure=False)

    def run(self, batch: Sequence[Values]) -> Iterator[tuple[Values, Result | str]]:
        try:
            yield from self._results(iter(batch))
        except InputError as error:
            raise InputError(f"{self._source}: {error}") from None
        except (CancelledError, OSError):
            raise InputError(f"{self._source}: the connection was lost") from None
        except Exception as error:  # It is raised wherever Dask could not load the job.
            raise InputError(
                f"{self._source}: the cluster cannot run the job; its scheduler and workers all "
                f"need this version of Jounce ({type(error).__name__}: {error})"
            ) from None

    def _results(self, waiting: Iterator[Values]) -> Iterator[tuple[Values, Result | str]]:
        if not self._shared:
            self._share()
        dask: Any = distributed
        pending, finished = {}, dask.as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for values in islice(waiting, count):
                future = self._client.submit(_run, self._shared, values, _engine(), pure=False)
                pending[future.key] = values
                finished.add(future)

        submit(_IN_FLIGHT)
        for future in finished:
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = "each worker that tried it died"
            yield pending.pop(future.key), result
            submit(1)

    def close(self) -> None:
        self._client.close()

"""Where jobs run: in this process, in local workers, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from ..core import checks
from .jobs import Job, execute
from .run_file import Failure

Outcomes = Iterator[tuple[Job, bytes | Failure]]
Pool = Callable[[list[Job]], Outcomes]

_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in _LIBRARIES} | {"VECLIB_MAXIMUM_THREADS": "1"}
# Enough to keep a cluster busy, and few enough that unsaved results stay small.
_JOBS_ON_THE_CLUSTER = 2000


@contextmanager
def open_pool(workers: int | None, scheduler: Any) -> Iterator[Pool]:
    """A function that runs jobs and yields their outcomes as they come."""
    if scheduler is not None and workers is not None:
        raise ValueError("Give either workers, for this machine, or scheduler, for a cluster.")
    if isinstance(scheduler, str):
        with checks.extra("distributed", "cluster").Client(scheduler) as client:
            yield partial(_on_cluster, client)
    elif scheduler is not None:
        yield partial(_on_cluster, scheduler)
    elif count := cpu_count() if workers is None else checks.integer("workers", workers, 0):
        with closing(LocalWorkers(count)) as local:
            yield local.run
    else:
        yield lambda jobs: ((job, execute(job)) for job in jobs)


class LocalWorkers:
    """One executor for each worker, so that a run that kills its process takes no other along."""

    def __init__(self, count: int) -> None:
        # loky replaces a worker that has grown, as compiling makes it, and loses no job by that.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="joblib")
        self._count = count
        self._idle: list[ProcessPoolExecutor] = []
        self._busy: dict[Future[Any], tuple[Job, ProcessPoolExecutor]] = {}

    def run(self, jobs: list[Job]) -> Outcomes:
        """Yield each job's outcome as it ends."""
        waiting = iter(jobs)
        self._start(waiting)
        while self._busy:
            ended = [self._collect(each) for each in wait(self._busy, None, FIRST_COMPLETED).done]
            self._start(waiting)
            yield from ended

    def close(self) -> None:
        """End the workers, with whatever they are running."""
        for worker in (*self._idle, *(worker for _, worker in self._busy.values())):
            worker.shutdown(kill_workers=True)

    def _start(self, waiting: Iterator[Job]) -> None:
        for job in islice(waiting, self._count - len(self._busy)):
            while self._idle:
                with suppress(BrokenProcessPool):  # it died between jobs
                    self._submit(job, self._idle.pop())
                    break
            else:
                fresh = ProcessPoolExecutor(
                    1, env=_ONE_THREAD, initializer=_follow, initargs=(os.getpid(),)
                )
                self._submit(job, fresh)

    def _submit(self, job: Job, worker: ProcessPoolExecutor) -> None:
        self._busy[worker.submit(execute, job)] = job, worker

    def _collect(self, future: Future[Any]) -> tuple[Job, bytes | Failure]:
        job, worker = self._busy.pop(future)
        try:
            outcome = future.result()
        except BrokenProcessPool as error:
            worker.shutdown(kill_workers=True)
            codes = str(error).partition("workers are {")[2].partition("}")[0]
            return job, Failure(f"Its worker died: {codes or 'no exit code'}", str(error))
        self._idle.append(worker)
        return job, outcome


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(client: Any, jobs: list[Job]) -> Outcomes:
    """Dask reruns the jobs of a lost worker, and gives up on those that lose too many."""
    suspects = []
    for job, outcome in _submit_to_cluster(client, jobs, _JOBS_ON_THE_CLUSTER):
        if isinstance(outcome, Failure) and not outcome.raised:
            suspects.append(job)
        else:
            yield job, outcome
    # Dask also blames the jobs that were only queued on such a worker. Alone, they can finish.
    yield from _submit_to_cluster(client, suspects, 1)


def _submit_to_cluster(client: Any, jobs: list[Job], at_once: int) -> Outcomes:
    distributed = checks.extra("distributed", "cluster")
    waiting, pending = iter(jobs), distributed.as_completed(loop=client.loop)
    sent: dict[Any, Job] = {}

    def send(count: int) -> None:
        for job in islice(waiting, count):
            future = client.submit(execute, job, pure=False)
            sent[future] = job
            pending.add(future)

    try:
        send(at_once)
        for future in pending:
            try:
                outcome = future.result()
            except distributed.KilledWorker as error:
                outcome = Failure("Its worker died, and so did those that tried again", str(error))
            yield sent.pop(future), outcome
            future.release()
            send(1)
    finally:
        for future in sent:
            future.release()

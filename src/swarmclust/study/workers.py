"""Where runs are done: threads on this machine, or the workers of a Dask cluster.

Both yield a function that takes a workload, a recipe and run numbers, and returns a standard future.
"""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from swarmclust.errors import SwarmclustError
from swarmclust.study.identity import code_version, own_modules
from swarmclust.study.record import Cancellation, Recipe, Record, Workload, perform, rehearse

Submit = Callable[[Workload, Recipe, list[int]], "Future[list[Record]]"]
CONNECT_SECONDS = 10


@contextmanager
def threads(count: int) -> Iterator[Submit]:
    cancellation, pool = Cancellation(), ThreadPoolExecutor(count)
    try:
        yield lambda workload, recipe, runs: pool.submit(perform, workload, recipe, runs, cancellation)
    finally:
        cancellation.request()
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def cluster(scheduler: Any, workloads: list[Workload]) -> Iterator[Submit]:
    """`scheduler` is an address or a `distributed.Client`."""
    try:
        import distributed
    except ImportError:
        raise SwarmclustError("A scheduler needs Dask; install swarmclust with its extra, [dask].") from None

    class Delivery(distributed.WorkerPlugin):
        """The scheduler hands this to each worker once, also to those that join or restart later."""

        def __init__(self) -> None:
            self.workloads, self.cancellation = workloads, Cancellation()

        def teardown(self, worker: Any) -> None:
            self.cancellation.request()

    packed: dict[int, bytes] = {}

    def submit(workload: Workload, recipe: Recipe, runs: list[int]) -> "Future[list[Record]]":
        if id(recipe) not in packed:
            packed[id(recipe)] = _pack(recipe)
        task = name, workloads.index(workload), packed[id(recipe)], code_version(recipe), runs
        return executor.submit(_perform_delivered, *task)

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            try:
                client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise SwarmclustError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
            stack.enter_context(client)
        name = f"swarmclust-{uuid.uuid4().hex}"
        client.register_plugin(Delivery(), name=name)
        stack.callback(client.unregister_worker_plugin, name)
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        yield submit


def _pack(recipe: Recipe) -> bytes:
    """A pickle that holds the user's code itself, so that workers need not have the user's files."""
    import cloudpickle

    with ExitStack() as stack:
        for module in own_modules(recipe):
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(recipe)


def _perform_delivered(
    name: str, index: int, packed: bytes, version: list[str], runs: list[int]
) -> list[Record]:
    import cloudpickle
    from distributed import Reschedule, get_worker

    delivery: Any = get_worker().plugins[name]
    recipe = cloudpickle.loads(packed)
    if code_version(recipe) != version:
        raise SwarmclustError(
            "A Dask worker has another version of swarmclust, NumPy or Numba than this machine."
        )
    workload = delivery.workloads[index]
    rehearse(recipe, workload.objective)
    records = perform(workload, recipe, runs, delivery.cancellation)
    if len(records) < len(runs):  # this worker is closing
        raise Reschedule
    return records

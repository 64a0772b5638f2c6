"""Where runs are done: threads on this machine, or the workers of a Dask cluster.

Both yield a function that takes a workload, a recipe and run numbers, and returns a standard future.
"""

import inspect
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from swarmclust.errors import SwarmclustError
from swarmclust.study.identity import code_version
from swarmclust.study.record import Cancellation, Recipe, Record, Workload, perform

Submit = Callable[[Workload, Recipe, list[int]], "Future[list[Record]]"]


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
        import cloudpickle
        import distributed
    except ImportError:
        raise SwarmclustError("A scheduler needs Dask; install swarmclust with its extra, [dask].") from None

    class Delivery(distributed.WorkerPlugin):
        """The scheduler hands this to each worker once, also to those that join or restart later."""

        def __init__(self) -> None:
            self.workloads, self.cancellation = workloads, Cancellation()

        def teardown(self, worker: Any) -> None:
            self.cancellation.request()

    def submit(workload: Workload, recipe: Recipe, runs: list[int]) -> "Future[list[Record]]":
        if not recipe.algorithm.built_in and (module := inspect.getmodule(recipe.algorithm.search)):
            cloudpickle.register_pickle_by_value(module)  # workers need not have the user's file
            stack.callback(_forget, cloudpickle, module)
        task = name, workloads.index(workload), cloudpickle.dumps(recipe), code_version(recipe), runs
        return executor.submit(_perform_delivered, *task)

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            try:
                client = stack.enter_context(distributed.Client(scheduler, timeout=10, set_as_default=False))
            except (OSError, ValueError) as error:
                raise SwarmclustError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
        name = f"swarmclust-{uuid.uuid4().hex}"
        client.register_plugin(Delivery(), name=name)
        stack.callback(client.unregister_worker_plugin, name)
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        yield submit


def _forget(cloudpickle: Any, module: Any) -> None:
    if module.__name__ in cloudpickle.list_registry_pickle_by_value():
        cloudpickle.unregister_pickle_by_value(module)


def _perform_delivered(
    name: str, index: int, packed: bytes, version: list[str], runs: list[int]
) -> list[Record]:
    import cloudpickle
    from distributed import get_worker

    delivery: Any = get_worker().plugins[name]
    recipe = cloudpickle.loads(packed)
    if code_version(recipe) != version:
        raise SwarmclustError(
            "A Dask worker has another version of swarmclust, NumPy or Numba than this machine."
        )
    return perform(delivery.workloads[index], recipe, runs, delivery.cancellation)

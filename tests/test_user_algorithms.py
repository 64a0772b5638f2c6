"""A user's own function as an algorithm."""

import sys
import traceback
from functools import partial

import naive
import numpy as np
import pytest
from running import python, run

from swarmclust import load_dataset, run_study
from swarmclust.algorithms.registry import find_algorithm
from swarmclust.errors import InputError

X = load_dataset("iris").X
CELL = """
import functools, types
import numpy as np

BATCH = 5
WEIGHTS = np.array([1.0, 0.25])

def helper(x):
    return x * 0.91

def boxed(x):
    return x * 0.92

@functools.cache
def remembered():
    return 0.93

class Mover:
    def move(self, x):
        return x * 0.94

def enclose(factor):
    return lambda x: x * factor

tools, mover, enclosed = types.SimpleNamespace(step=boxed), Mover(), enclose(0.95)
helper.gain = 0.96

def search(problem, rng, shrink=0.97):
    while True:
        points = [helper(x) * helper.gain * 0.98 for x in problem.sample(rng, BATCH)]
        points = enclosed(mover.move(tools.step(np.array(points))))
        problem.evaluate(points * shrink * remembered() * WEIGHTS.sum())
"""


def study(algorithms, **settings):
    return run_study(algorithms, "iris", **{"runs": 2, "max_evaluations": 20, "progress": False} | settings)


def from_cell(source):
    """As a notebook defines it: in `__main__`, with no file behind it."""
    namespace = {"__name__": "__main__"}
    exec(compile(source, "<cell>", "exec"), namespace)
    return namespace["search"]


def sampler(problem, rng, batch=7):
    while True:
        try:
            problem.evaluate(problem.sample(rng, batch))
        except Exception:
            continue


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder whose modules are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    forget_modules()


def forget_modules():
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def test_it_is_counted_traced_and_stopped_like_one_of_ours():
    mine, ours = run(sampler, X, 3, budget=100), run("random", X, 3, budget=100)
    assert (mine.evaluations, mine.trace.tolist()) == (100, ours.trace.tolist())
    assert run(sampler, X, 3, N=10, T=12).evaluations == 120


def test_the_centres_that_it_returns_are_scored_for_it():
    assert run(lambda problem, rng: problem.X[:3], X, 3).cost == pytest.approx(naive.cost(X, X[:3]))


@pytest.mark.parametrize("answer", [None, 3.5, "done", np.full((3, 4), np.nan), ([1.0] * 12, 3.5)])
def test_an_unusable_answer_is_explained(answer):
    with pytest.raises(InputError, match="centres"):
        run(lambda problem, rng: answer, X, 3)


def test_it_may_cancel_its_own_run():
    def quitter(problem, rng):
        problem.evaluate(problem.X[[0, 50, 100]])
        problem.cancel()

    assert study([quitter]).objective.tolist() == pytest.approx([naive.cost(X, X[[0, 50, 100]])] * 2)


def test_running_a_cell_again_reuses_its_runs():
    assert not study([from_cell(CELL)]).reused.any()
    assert study([from_cell(f"# a comment\nunrelated = 1\n{CELL}")]).reused.all()


@pytest.mark.parametrize("old", ["= 5", "0.25", *(f"0.9{digit}" for digit in range(1, 9))])
def test_an_edit_to_anything_that_it_uses_reruns_it(old):
    before, after = study([from_cell(CELL)]), study([from_cell(CELL.replace(old, old + "5"))])
    assert not after.reused.any()
    assert old == "= 5" or before.objective.tolist() != after.objective.tolist()


def test_partials_and_parameters_are_part_of_the_key():
    assert study([partial(sampler, batch=2)]).algorithm.tolist() == ["sampler"] * 2
    assert study([partial(sampler, batch=2)]).reused.all()
    assert not study([partial(sampler, batch=3)]).reused.any()
    for batch in (2, 3):
        assert not study([sampler], algorithm_params={"sampler": {"batch": batch}}).reused.any()


def test_what_cannot_be_fingerprinted_runs_but_is_not_stored():
    source = CELL.replace("step=boxed", "step=boxed, lock=__import__('threading').Lock()")
    assert [study([from_cell(source)]).reused.any() for _ in range(2)] == [False, False]


def test_an_unchanged_function_is_reused_in_a_new_process(folder):
    (folder / "my_search.py").write_text(CELL)
    study([from_cell(CELL)])
    study(["my_search:search"])
    code = f"""{CELL}
from swarmclust import run_study
print(run_study({{1: search, 2: "my_search:search"}}, "iris", runs=2, max_evaluations=20).reused.sum())"""
    assert python(code) == "4"


@pytest.mark.parametrize("line", ["from my_tools import sizes", "import my_tools.sizes as sizes"])
def test_an_edit_to_a_module_imported_inside_it_reruns_it(folder, line):
    (folder / "my_tools").mkdir()
    (folder / "my_tools" / "__init__.py").touch()
    body = f"def search(problem, rng):\n {line}\n problem.evaluate(problem.sample(rng, sizes.BATCH))"
    (folder / "my_search.py").write_text(body)
    for batch, reused in [(3, False), (3, True), (4, False)]:
        (folder / "my_tools" / "sizes.py").write_text(f"BATCH = {batch}")
        forget_modules()
        runs = study(["my_search.py:search"])
        assert (runs.evaluations[0], runs.reused[0]) == (batch, reused)


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("my_missing:search", "Cannot find the module"),
        ("my_search:serach", "did you mean 'search'"),
        (":search", "module:function"),
        ("random.py:sample", "rename the file"),
    ],
)
def test_a_bad_reference_is_explained(folder, reference, words):
    (folder / "my_search.py").write_text(CELL)
    (folder / "random.py").write_text("def sample(problem, rng): pass")
    with pytest.raises(InputError, match=words):
        find_algorithm(reference)


def test_a_missing_import_in_its_module_is_not_blamed_on_the_reference(folder):
    (folder / "my_search.py").write_text("import my_sea")
    with pytest.raises(ModuleNotFoundError, match="my_sea"):
        find_algorithm("my_search:search")


@pytest.mark.parametrize(("candidate", "error"), [(["a typo"], TypeError), ([1.0, 2.0], InputError)])
def test_its_exception_keeps_its_traceback_and_loses_no_other_run(candidate, error, cache):
    def fragile(problem, rng):
        if rng.random() < 0.3:
            problem.evaluate([+value for value in candidate])
        sampler(problem, rng)

    with pytest.raises(error) as caught:
        study([fragile, "pso"], runs=10, n_jobs=1)
    shown = "".join(traceback.format_exception(caught.value))
    assert "in fragile" in shown and "fragile on iris" in shown
    assert study(["pso"], runs=10).reused.all()
    assert len(list((cache / "runs").glob("*/"))) == 2  # its own sound runs are stored too

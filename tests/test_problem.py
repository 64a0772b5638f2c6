"""The problem as a user's algorithm sees it."""

import copy
import pickle
import threading

import naive
import numpy as np
import pytest

from swarmclust.engine.draws import generator
from swarmclust.engine.problem import BudgetSpent, Problem
from swarmclust.errors import InputError

LINE = [[0.0], [4.0]]


def test_the_trace_holds_each_improvement_and_when_it_came():
    problem = Problem(LINE, 1, "sse")
    assert problem.evaluate([[0], [4], [1], [9], [2]]).tolist() == [16, 16, 10, 106, 8]
    assert problem.trace.tolist() == [[1, 16], [3, 10], [5, 8]]
    assert (problem.best.tolist(), problem.best_cost, problem.evaluations) == ([2], 8, 5)


def test_a_batch_is_evaluated_as_far_as_the_budget_goes():
    problem = Problem(LINE, 1, "sse", budget=2)
    with pytest.raises(BudgetSpent):
        problem.evaluate([[0], [1], [2]])
    assert (problem.evaluations, problem.best_cost) == (2, 10)


def test_candidates_may_be_flat_or_shaped_and_in_any_layout():
    problem = Problem(naive.blobs(40, 3, 2), 2)
    batch = np.arange(24).reshape(4, 6)
    expected = [naive.cost(problem.X, x) for x in batch]
    for same in (batch, batch.reshape(4, 2, 3), np.asfortranarray(batch, np.float32), batch.tolist()):
        assert problem.evaluate(same) == pytest.approx(expected)
        assert problem.evaluate(same[0]) == pytest.approx(expected[0])


@pytest.mark.parametrize(("bad", "words"), [([1, 2, 3], "shape"), (1, "shape"), ([1, np.nan], "NaN")])
def test_a_bad_candidate_is_refused_and_not_charged(bad, words):
    problem = Problem(LINE, 2)
    with pytest.raises(InputError, match=words):
        problem.evaluate(bad)
    assert problem.evaluations == 0


@pytest.mark.parametrize(
    ("X", "words"),
    [
        ([[1], [np.nan]], "NaN"),
        ([[1], [-np.inf]], "infinity"),
        ([[1], [1e200]], "rescale"),
        ([[0], [1e-200]], "rescale"),
        ([1, 2], "table"),
        (np.empty((0, 2)), "table"),
    ],
)
def test_unusable_data_are_refused(X, words):
    with pytest.raises(InputError, match=words):
        Problem(X, 1)


def test_reports_are_neither_charged_nor_traced():
    problem = Problem(LINE, 1, budget=1)
    assert problem.cost([1.0]) == 4
    assert problem.nearest([1.0])[1].tolist() == [1, 3]
    assert (problem.evaluations, len(problem.trace)) == (0, 0)


def test_copies_share_one_budget_and_pickles_are_refused():
    problem = Problem(LINE, 1)
    copy.deepcopy(problem).evaluate([1])
    assert problem.evaluations == 1
    with pytest.raises(TypeError, match="another process"):
        pickle.dumps(problem)


def test_a_cancelled_problem_evaluates_nothing_and_still_reports():
    problem = Problem(LINE, 2)
    problem.cancel()
    with pytest.raises(BudgetSpent):
        problem.evaluate([0, 4])
    assert [part.tolist() for part in problem.nearest([5.0, 1.0])] == [[1, 0], [1, 1]]


def test_a_sum_cut_short_by_cancelling_is_not_taken_for_a_cost():
    problem = Problem(naive.blobs(50_000, 16, 3), 20)
    candidates = problem.sample(generator(0), 10_000)
    threading.Timer(0.1, problem.cancel).start()
    with pytest.raises(BudgetSpent):
        while True:
            problem.evaluate(candidates)
    assert problem.best_cost in (np.inf, problem.cost(problem.best))

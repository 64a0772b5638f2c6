"""Notebook parameters, the reference, and the rules behind the verdicts."""

import json

import numpy as np
import pandas as pd
import pytest

from swarmclust.algorithms.effort import Effort
from swarmclust.errors import InputError
from swarmclust.lab.lab import Lab
from swarmclust.lab.parameters import convert, refuse_unknown
from swarmclust.lab.reference import compare_with_reference
from swarmclust.papers import audit, coyote, kite, kite_claims, ledger, published
from swarmclust.papers.verdicts import Claim
from swarmclust.summaries import curves, pair_tests, share_reaching


@pytest.mark.parametrize(
    ("typed", "default", "expected"),
    [
        ("iris, wine", ["a"], ["iris", "wine"]),
        ("['iris', 'wine']", ["a"], ["iris", "wine"]),
        ("[1.2,1.8]", [1.3], [1.2, 1.8]),
        (1, [1.3], [1.0]),
        (1e4, 30, 10_000),
        ("1e4", 30, 10_000),
        ("false", True, False),
        ("None", None, None),
    ],
)
def test_parameters_are_read_as_people_type_them(typed, default, expected):
    assert repr(convert("x", typed, default)) == repr(expected)


def test_only_injected_names_that_no_cell_defines_are_refused():
    refuse_unknown(["mine = 1", "# Parameters\nmine = 2\nruns = 3\n", "later = 1"], {"runs": 30})
    with pytest.raises(InputError, match="did you mean 'runs'"):
        refuse_unknown(["# Parameters\nrnus = 3\n"], {"runs": 30})


@pytest.mark.parametrize(
    ("given", "trial"),
    [({}, False), ({"seed": 5, "jobs": 1}, False), ({"runs": 29}, True), ({"mode": "quick"}, True)],
)
def test_a_changed_protocol_is_a_trial(given, trial):
    assert Lab("03_kite_results", given).trial is trial


def test_a_missing_set_comes_from_the_reference_and_is_marked(tmp_path, monkeypatch):
    monkeypatch.delenv("SWARMCLUST_DATA", raising=False)
    lab = Lab("05_kite_rivals", {"datasets": "iris,credit", "runs": 2, "out": tmp_path})
    runs = lab.study(["bka"], Effort())
    assert list(runs["source"]) == ["reference", "reference", "computed", "computed"]
    lab.table("means", runs.groupby("dataset")[["objective"]].mean(), "Means.")
    assert "Credit †" in (tmp_path / "results" / "means.csv").read_text(encoding="utf-8")
    assert "Not rerun" in (tmp_path / "results" / "means.tex").read_text()


def test_a_missing_set_with_no_committed_runs_reads_not_run(tmp_path, monkeypatch):
    monkeypatch.delenv("SWARMCLUST_DATA", raising=False)
    lab = Lab("05_kite_rivals", {"datasets": "iris,credit", "runs": 2, "out": tmp_path})
    lab.table(
        "means", lab.study(["bka"], Effort(iterations=3)).groupby("dataset")[["objective"]].mean(), "Means."
    )
    assert "Credit,not run" in (tmp_path / "results" / "means.csv").read_text()


def cell(objectives, seed=0, iterations=500):
    settings = json.dumps({"algorithm": "bka", "iterations": iterations, "seed": seed})
    return pd.DataFrame(
        {"dataset": "iris", "settings": settings, "objective": objectives, "source": "computed"}
    )


def test_the_comparison_with_the_reference_has_three_outcomes():
    first, second = np.random.default_rng(0).normal(100, 1, (2, 30))
    assert compare_with_reference(cell(first), cell(first))[0] == "identical"
    assert compare_with_reference(cell(second, seed=1), cell(first))[0] == "within run-to-run error"
    assert compare_with_reference(cell(second + 3), cell(first))[0] == "different"
    assert compare_with_reference(cell([2.0] * 30), cell([1.0] * 30))[0] == "different"
    assert compare_with_reference(cell(first, iterations=20), cell(first))[0] == "not compared"


@pytest.mark.parametrize(
    ("holds", "internal", "verdict"),
    [
        ([True, True], False, "reproduced"),
        ([True, False], False, "partly"),
        ([True, False, False], False, "not reproduced"),
        ([True, True, False], True, "inconsistent as printed"),
        ([], False, "not tested"),
    ],
)
def test_a_verdict_follows_from_the_cases(holds, internal, verdict):
    assert Claim("", "", "", "", holds, internal=internal).verdict == verdict


def test_runs_that_equal_the_printed_means_reproduce_the_papers_claims():
    def as_runs(setting):
        means = published.kite_results(setting).stack().rename("objective").reset_index()
        singles = means[means["dataset"].isin(kite.ONE_CLUSTER)]
        means = pd.concat([means, singles.assign(dataset=singles["dataset"] + "/1")])
        return pd.concat([means, means])

    claims = kite_claims.about_the_family({setting: as_runs(setting) for setting in kite.SETTINGS})
    verdicts = {claim.text: claim.verdict for claim in claims}
    assert verdicts["The means of BKA."] == "reproduced"
    assert verdicts["Chaos and Lévy flight each improve BKA."] == "reproduced"
    assert verdicts["By Nemenyi's test, CLBKA is better than BKA and than CBKA."] == "reproduced"
    assert verdicts["CLBKA is best, or as good as the best, on every set."] == "partly"  # E. coli in Table 6


def test_a_verdict_that_flips_names_the_reading():
    def claims(*holds):
        return [Claim("", text, "", "", [value]) for text, value in zip("ab", holds, strict=True)]

    readings = {"ours": claims(True, True), "same": claims(True, True), "other": claims(True, False)}
    assert ledger.flips(readings) == {"b": "Our reading: reproduced. other: not reproduced."}


def test_possible_rand_indices_by_hand():
    # Of 4 rows, one misplaced disagrees with the 3 others: 1 - 3/10.
    assert audit.can_be_rand(0.7, 4)
    assert not audit.can_be_rand(0.8, 4)


def test_the_coyote_gains_and_operation_count_by_hand():
    table = pd.DataFrame({"COA": [3.0, 5.0], "2CHCOKC": [1.0, 1.0]})
    assert coyote.gains(table, higher_is_better=False)["COA"] == 75
    assert coyote.operations_by_line(1, 1, 1, 1, 1) == coyote.worst_case_operations(1) == 10 + 7 + 6 + 4


def test_curves_hold_a_short_runs_last_value():
    runs = pd.DataFrame({"dataset": "a", "algorithm": "x", "floor": 1.0}, index=[0, 1]).assign(
        trace_evaluations=[np.array([1, 2]), np.array([1, 2, 4])],
        trace=[np.array([9.0, 5.0]), np.array([7.0, 3.0, 1.0])],
    )
    assert list(curves(runs)["mean"]) == [8, 4, 3]
    assert list(share_reaching(runs, [2.0])["share"]) == [0, 0.5, 0.5]


def test_joined_pairs_are_those_that_nemenyi_keeps():
    tests = pair_tests(published.kite_rivals())
    assert list(tests["Joined"]) == list(tests["Nemenyi p"] > 0.05)
    assert tests["Joined"].nunique() == 2

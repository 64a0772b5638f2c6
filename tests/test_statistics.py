import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from swarmclust import statistics
from swarmclust.errors import InputError
from swarmclust.locations import DATA

SETTINGS = [(30, 500), (30, 1000), (50, 500), (50, 1000)]
COYOTE_RANKS = pd.Series({"kmeans": 4.2, "alo": 4.0, "gwo": 3.8, "coa": 2.0, "2chcokc": 1.0})
LAST_DIGIT = 1.0001e-4  # one unit in the fourth decimal


def printed(name, setting=None):
    table = pd.read_csv(DATA / "published" / f"{name}.csv")
    if setting is None:
        return table
    return table[(table["population"] == setting[0]) & (table["iterations"] == setting[1])]


def printed_means(name, setting=None):
    return printed(name, setting).pivot(index="dataset", columns="algorithm", values="mean")


def random_table(n_datasets=12, n_algorithms=5):
    noise = np.random.default_rng(0).integers(6, size=(n_datasets, n_algorithms))
    return pd.DataFrame(noise + np.arange(n_algorithms) * 2.0, columns=list("abcde")[:n_algorithms])


@pytest.mark.parametrize("setting", SETTINGS)
def test_printed_means_give_kite_tables_8_and_10(setting):
    means = printed_means("kite_tables_3_to_6", setting)
    found, p_values = statistics.mean_ranks(means), statistics.nemenyi(means)
    for row in printed("kite_table_8", setting).itertuples():
        assert found[row.algorithm] == pytest.approx(row.mean_rank, abs=LAST_DIGIT)
    for row in printed("kite_table_10", setting).itertuples():
        gap = found[row.algorithm] - found["clbka"]
        assert gap == pytest.approx(row.rank_minus_clbka, abs=LAST_DIGIT)
        assert (gap > statistics.critical_difference(4, 16)) == row.significant
        assert (p_values.loc["clbka", row.algorithm] < 0.05) == row.significant


def test_printed_means_without_tsa_give_kite_table_9():
    found = statistics.mean_ranks(printed_means("kite_table_7").drop(columns="tsa"))
    expected = printed("kite_table_9").set_index("algorithm")["mean_rank"]
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=LAST_DIGIT)


def test_critical_difference_matches_the_kite_paper_and_the_normal_case():
    assert round(statistics.critical_difference(4, 16), 2) == 1.17
    assert statistics.critical_difference(2, 9, alpha=0.1) == pytest.approx(stats.norm.isf(0.05) / 3)


def test_printed_means_give_kite_tables_11_to_13_but_for_one_row_and_none_of_14():
    differing = set()
    for row in printed("kite_tables_11_to_14").itertuples():
        means = printed_means("kite_tables_3_to_6", (row.population, row.iterations))
        pair = means[row.first], means[row.second]
        with_bka = row.first == "bka"
        test = statistics.wilcoxon(*pair, "normal") if with_bka else statistics.wilcoxon_z_from_p(*pair)
        if round(test.p, 5) == row.p:
            assert (test.z, test.effect) == pytest.approx((row.z, row.r), abs=5.1e-4)
        else:
            differing.add((row.table, row.first, row.second))
    assert {row for row in differing if row[0] != 14} == {(12, "cbka", "lbka")}
    assert len(differing) == 1 + 6


def test_printed_ranks_give_coyote_table_8():
    found = statistics.holm_against_best(COYOTE_RANKS, 5)
    expected = printed("coyote_table_8").set_index("algorithm")
    pd.testing.assert_frame_equal(found.round({"z": 9, "p": 5, "threshold": 3}), expected, rtol=1e-12)


def test_printed_coyote_ranks_give_a_friedman_statistic_of_16_16():
    test = statistics.friedman_from_ranks(COYOTE_RANKS, 5)
    assert (test.statistic, test.iman_davenport) == pytest.approx((16.16, 4 * 16.16 / 3.84))
    assert test.iman_davenport_p == pytest.approx(stats.f.sf(4 * 16.16 / 3.84, 4, 16))


def test_friedman_matches_scipy_with_ties():
    test, expected = statistics.friedman(random_table()), stats.friedmanchisquare(*random_table().T.values)
    assert (test.statistic, test.p, test.note) == (*map(pytest.approx, expected), "")


def test_rounding_noise_is_a_tie_and_all_tied_gives_p_of_one():
    table = pd.DataFrame(np.outer(np.arange(1, 21), 1 + np.arange(3) * 1e-13))
    test = statistics.friedman(table)
    assert (test.statistic, test.p, test.iman_davenport, test.iman_davenport_p) == (0, 1, 0, 1)
    assert (statistics.nemenyi(table) == 1).all(axis=None)
    assert statistics.wilcoxon(table[0], table[2]).p == 1
    assert statistics.mean_ranks(table, tolerance=0).tolist() == [1, 2, 3]


def test_few_inputs_get_a_test_that_applies_or_a_reason():
    table = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [2, 4, 6, 8, 10], "c": [3, 6, 9, 12, 15]})
    two = statistics.friedman(table[["a", "b"]])
    assert two.p == 2 / 2**5 and "Wilcoxon" in two.note and "too few" in two.note
    for small in (table[:1], table[["a"]]):
        assert math.isnan(statistics.friedman(small).p) and "No test" in statistics.friedman(small).note
    assert statistics.friedman(table).iman_davenport_p == pytest.approx(stats.chi2.sf(10, 2))
    assert statistics.nemenyi(table[:1][["a", "b"]]).loc["a", "b"] == pytest.approx(2 * stats.norm.sf(1))


@pytest.mark.parametrize("gap", [np.nan, np.inf, None, "not run"])
@pytest.mark.parametrize("test", ["ranks", "friedman", "nemenyi", "pairwise_wilcoxon"])
def test_a_missing_cell_is_named(test, gap):
    table = pd.DataFrame({"pso": [1, 2], "gwo": [3, gap]}, index=["iris", "wine"])
    with pytest.raises(InputError, match="gwo on wine"):
        getattr(statistics, test)(table)


def test_wilcoxon_pairs_by_name():
    table = random_table()
    assert statistics.wilcoxon(table["a"], table["b"][::-1]) == statistics.wilcoxon(table["a"], table["b"])
    with pytest.raises(InputError, match="b on 0"):
        statistics.wilcoxon(table["a"], table["b"][1:])
    with pytest.raises(InputError, match="more than once"):
        statistics.wilcoxon(table["a"], table["b"].rename({1: 0}))


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=9))
def test_exact_wilcoxon_matches_counting_every_signing(differences):
    test = statistics.wilcoxon(pd.Series(differences) + 10.0, pd.Series([10.0] * len(differences)))
    untied = np.array([difference for difference in differences if difference])
    sizes = stats.rankdata(np.abs(untied))
    observed = np.sign(untied) @ sizes
    sums = np.array(list(itertools.product([-1, 1], repeat=len(untied)))) @ sizes
    assert test.p == pytest.approx(np.mean(np.abs(sums) >= abs(observed)))
    assert np.sign(test.z) == np.sign(observed)
    assert abs(test.effect) <= 1
    assert bool(test.note) == (len(untied) < 6)


@pytest.mark.parametrize(("n", "method"), [(30, "exact"), (60, "asymptotic")])
def test_wilcoxon_matches_scipy(n, method):
    first, second = np.random.default_rng(1).normal(size=(2, n))
    expected = stats.wilcoxon(first, second, method=method).pvalue
    assert statistics.wilcoxon(pd.Series(first), pd.Series(second)).p == pytest.approx(expected)


def test_holm_matches_a_case_worked_by_hand():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6, 0.9]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def test_holm_stops_at_the_first_hypothesis_that_it_keeps():
    found = statistics.holm_against_best(pd.Series({"a": 1.5, "b": 2.25, "c": 2.25}), 8, control="A")
    assert found["p"].between(0.05, 0.1).all()  # the second would pass its own threshold
    assert not found["rejected"].any()


@pytest.mark.parametrize(("higher_is_better", "best"), [(False, "a"), (True, "e")])
def test_direction_decides_the_winner(higher_is_better, best):
    table = random_table()
    pairs = statistics.pairwise_wilcoxon(table, higher_is_better=higher_is_better)
    means = statistics.mean_ranks(table, higher_is_better=higher_is_better)
    assert list(pairs) == ["first", "second", "p", "p_holm", "z", "effect", "better"]
    assert pairs.set_index(["first", "second"]).loc[("a", "e"), "better"] == best
    assert ((pairs["better"] == "neither") == (pairs["p_holm"] > 0.05)).all()
    assert set(statistics.holm_against_best(means, 12).index) == set("abcde") - {best}


def test_nemenyi_agrees_with_the_critical_difference():
    means, p_values = statistics.mean_ranks(random_table()), statistics.nemenyi(random_table())
    for other in "bcd":
        cd = statistics.critical_difference(5, 12, alpha=p_values.loc["a", other])
        assert cd == pytest.approx(abs(means["a"] - means[other]), rel=1e-5)


@given(st.lists(st.integers(2, 14), min_size=1, max_size=7), st.integers(0, 12))
def test_groups_are_exactly_the_maximal_ones(doubled_ranks, doubled_cd):
    means, cd = np.array(doubled_ranks) / 2, doubled_cd / 2
    subsets = (c for size in range(2, 8) for c in itertools.combinations(range(len(means)), size))
    close = [set(subset) for subset in subsets if np.ptp(means[list(subset)]) <= cd]
    maximal = [sorted(group) for group in close if not any(group < other for other in close)]
    assert sorted(map(sorted, statistics.indistinct_groups(pd.Series(means), cd))) == sorted(maximal)


def test_bootstrap_interval_is_seeded_and_near_the_normal_one():
    values = np.random.default_rng(0).normal(size=200)
    interval = statistics.bootstrap_interval(values)
    assert interval == statistics.bootstrap_interval(values[::-1])
    assert interval == pytest.approx(stats.norm.interval(0.95, values.mean(), stats.sem(values)), abs=0.01)
    assert statistics.bootstrap_interval([0.1] * 3) == statistics.bootstrap_interval([0.1]) == (0.1, 0.1)

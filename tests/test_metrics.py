import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from swarmclust import metrics
from swarmclust.errors import InputError

labellings = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=40).map(
    lambda rows: np.array(rows).T
)


def test_measures_match_a_table_worked_by_hand():
    table = metrics.contingency([0, 0, 0, 0, 0, 2], [0, 0, 0, 5, 5, 5])
    assert table.tolist() == [[3, 2], [0, 1]]
    assert metrics.rand_index(table) == pytest.approx(7 / 15)  # 6 pairs split and 2 wrongly joined
    assert metrics.rand_index_with_self_pairs(table) == pytest.approx(13 / 21)
    assert metrics.f_measure(table) == pytest.approx(5 / 6 * 0.75 + 1 / 6 * 0.5)
    assert metrics.purity(table) == pytest.approx(5 / 6)
    assert metrics.accuracy(table) == pytest.approx(4 / 6)
    assert metrics.largest_class_share(table) == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("class_sizes", "printed"), [((55, 212), 0.674101), ((268, 500), 0.546218), ((48, 147), 0.630769)]
)
def test_self_pairs_give_the_kite_papers_rand_index_for_one_cluster(class_sizes, printed):
    table = np.array(class_sizes)[:, None]  # Spect, Diabetes and Parkinson
    assert metrics.rand_index_with_self_pairs(table) == pytest.approx(printed, abs=1e-6)


@given(labellings)
def test_agreement_matches_scikit_learn_and_brute_force(labelling):
    classes, labels = labelling
    scores = metrics.agreement(classes, labels)
    best_matching = max(np.mean(np.take(p, labels) == classes) for p in itertools.permutations(range(4)))
    assert scores["rand"] == pytest.approx(sk.rand_score(classes, labels))
    assert scores["adjusted_rand"] == pytest.approx(sk.adjusted_rand_score(classes, labels))
    assert scores["nmi"] == pytest.approx(sk.normalized_mutual_info_score(classes, labels))
    assert scores["accuracy"] == pytest.approx(best_matching)
    assert scores["purity"] >= max(scores["accuracy"], np.bincount(classes).max() / len(classes))


@given(labellings, st.permutations(range(4)))
def test_row_order_and_cluster_numbers_change_no_bit(labelling, renumbering):
    classes, labels = labelling
    renumbered = np.take(renumbering, labels) * 10**9
    assert metrics.agreement(classes[::-1], renumbered[::-1]) == metrics.agreement(classes, labels)


def test_a_relabelled_perfect_partition_of_many_rows_scores_one():
    classes = np.arange(200_000) % 20
    scores = metrics.agreement(classes.astype(np.uint8), (19 - classes).astype(np.int8))
    assert scores == pytest.approx(dict.fromkeys(metrics.HIGHER_IS_BETTER, 1.0))


def test_changing_a_result_does_not_change_the_next():
    metrics.agreement([0, 1], [0, 1])["rand"] = -1
    assert metrics.agreement([0, 1], [0, 1])["rand"] == 1


def test_threads_get_their_own_answers():
    cases = np.random.default_rng(0).integers(3, size=(20, 2, 50))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda case: metrics.agreement(*case)["rand"], cases))
    assert found == pytest.approx([sk.rand_score(*case) for case in cases])


@pytest.mark.parametrize("labels", [[0, -1], [0.5, 1.0], [], [0], [[0, 1]]])
def test_unusable_labels_are_refused(labels):
    with pytest.raises(InputError, match="labels"):
        metrics.agreement([0, 1], labels)


def test_distance_measures_leave_empty_clusters_out():
    assert metrics.intra_cluster_distance([1, 3, 8], [0, 0, 2]) == (2 + 8) / 2
    assert metrics.rmse([1, 7]) == 5


def test_importing_loads_no_heavy_library():
    code = "import sys, swarmclust.metrics; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "scipy.optimize", "scipy.stats"} & set(loaded.split())

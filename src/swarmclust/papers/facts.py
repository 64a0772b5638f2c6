"""Facts about the benchmark sets, for both papers' Table 1."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from swarmclust.datasets.dataset import Dataset
from swarmclust.lab.lab import Lab
from swarmclust.metrics import contingency, largest_class_share
from swarmclust.papers.published import printed
from swarmclust.summaries import side_by_side

SHAPE = {"rows": "Rows", "features": "Features", "k": "k"}


def _facts(dataset: Dataset) -> dict[str, Any]:
    variances, classes = dataset.X.var(axis=0), pd.factorize(dataset.y)[0]
    return {
        "rows": len(dataset.X),
        "features": dataset.X.shape[1],
        "k": dataset.k,
        "largest_class": largest_class_share(contingency(classes, classes)),
        "largest_variance": variances.max() / np.sum(variances),
    }


def data_facts(lab: Lab, paper: str, datasets: Iterable[str]) -> pd.DataFrame:
    """Each set's shape, its largest class's share of the rows, and its widest column's share of the variance."""
    return lab.experiments.summaries(f"{paper}_data", datasets, _facts)


def table_1(facts: pd.DataFrame, paper: str) -> pd.DataFrame:
    theirs = printed(f"{paper}_table_1").set_index("dataset")
    table = side_by_side(
        {"Ours": facts[list(SHAPE)].rename(columns=SHAPE), "Paper": theirs.rename(columns=SHAPE)}
    )
    return table.assign(Agrees=(facts[list(SHAPE)] == theirs.loc[facts.index]).all(axis=1))

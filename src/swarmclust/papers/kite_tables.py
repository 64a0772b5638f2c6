"""The kite paper's Tables 2 to 15, with the printed values beside ours."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from swarmclust import statistics
from swarmclust.algorithms import kite as method
from swarmclust.algorithms.registry import ALGORITHMS
from swarmclust.papers import published
from swarmclust.papers.kite import FAMILY, SETTINGS, describe, is_comparable, percent_off
from swarmclust.papers.published import Setting
from swarmclust.summaries import by_set, rank_summary, side_by_side

Means = Mapping[Setting, pd.DataFrame]
NOT_COMPARABLE = (
    "‡ Not comparable: the printed rows of Spect, Diabetes and Parkinson are one-cluster solutions, "
    "and those of Heart and Hepatitis come from data that we cannot rebuild."
)
_STATISTICS = {"Best": "min", "Worst": "max", "Mean": "mean", "Deviation": "std"}
_PRINTED_AS = {"Best": "best", "Worst": "worst", "Mean": "mean", "Deviation": "std", "Rank": "rank"}


def table_2() -> pd.DataFrame:
    defaults = ALGORITHMS["clbka"].defaults()
    populations, iterations = (
        ", ".join(map(str, sorted(set(values)))) for values in zip(*SETTINGS, strict=True)
    )
    rows = [
        ("Population P", populations, "stated"),
        ("Iterations T", iterations, "stated"),
        ("Runs", "30", "stated"),
        ("Lévy exponent β", str(defaults["beta"]), "stated"),
        ("Start of the logistic map", str(method.CHAOS_START), "stated"),
        ("Attack threshold p", str(method.P), "stated"),
        ("Migration coefficient m", "2 sin(r + π/2)", "stated"),
        ("Iterations between Lévy migrations", str(method.LEVY_PERIOD), "stated in Algorithm 2"),
        ("Parameter of the logistic map", f"{method.logistic(0.5) * 4:g}", "our choice"),
        ("Scale of the Lévy step", str(defaults["levy_scale"]), "our choice"),
        ("Bounds", "each column's minimum and maximum", "our choice"),
    ]
    return pd.DataFrame(rows, columns=["Parameter", "Value", "In the paper"])


def _for_cases(table: pd.DataFrame, cases: pd.Index) -> pd.DataFrame:
    """Printed rows for our cases: "spect/1" gets Spect's too."""
    return table.reindex([case.partition("/")[0] for case in cases]).set_axis(cases)


def _stacked(tables: Mapping[str, pd.DataFrame], heading: str) -> pd.DataFrame:
    """One block of rows for each data set, with a mark on those that cannot be compared."""
    cases = next(iter(tables.values())).index
    rows = pd.MultiIndex.from_product([cases, list(tables)], names=["dataset", heading])
    table = pd.concat(tables).swaplevel().reindex(rows)
    return table.assign(Note=["" if is_comparable(case) else "‡" for case, _ in rows])


def results_table(runs: pd.DataFrame, setting: Setting) -> pd.DataFrame:
    """One of Tables 3 to 6."""
    ours = {name: by_set(runs, statistic=statistic) for name, statistic in _STATISTICS.items()}
    ours["Rank"] = statistics.ranks(ours["Mean"][FAMILY])
    blocks = {}
    for name, table in ours.items():
        theirs = _for_cases(published.kite_results(setting, _PRINTED_AS[name]), table.index)
        blocks[name] = side_by_side({"Ours": table, "Paper": theirs})
    return _stacked(blocks, "Statistic")


def name_and_caption(setting: Setting) -> tuple[str, str]:
    caption = f"The sum of distances at {describe(setting)}."
    if setting not in SETTINGS:
        return "kite_results_{}_{}".format(*setting), caption
    number = 3 + SETTINGS.index(setting)
    return f"kite_table_{number:02}", f"Table {number}. {caption}"


def differences(results: Means) -> pd.DataFrame:
    """Our comparable means against the printed ones, in percent: a row for each setting and set."""
    printed = {setting: published.kite_results(setting).reindex(columns=FAMILY) for setting in results}
    return pd.concat(
        percent_off(by_set(runs), printed[setting].assign(**{"Literal BKA": printed[setting]["BKA"]}))
        for setting, runs in results.items()
    )


def table_7(runs: pd.DataFrame) -> pd.DataFrame:
    means = by_set(runs)
    blocks = {
        "Our mean": means,
        "Quoted mean": published.kite_rivals(),
        "Our rank": statistics.ranks(means),
        "Quoted rank": published.kite_rivals("rank"),
        "Evaluations": by_set(runs, "evaluations").round(),
    }
    return _stacked(blocks, "Row")


def printed_means() -> dict[Setting, pd.DataFrame]:
    return {setting: published.kite_results(setting) for setting in SETTINGS}


def _by_setting(rows: Callable[[Setting], Mapping[str, pd.Series]]) -> pd.DataFrame:
    blocks = {describe(setting): pd.DataFrame(rows(setting)).T for setting in SETTINGS}
    return pd.concat(blocks, names=["Setting", "Source"]).rename_axis(columns=None)


def table_8(means: Means, rand: Means) -> pd.DataFrame:
    return _by_setting(
        lambda setting: {
            "Our means": rank_summary(means[setting]),
            "Our Rand indices": rank_summary(rand[setting], higher_is_better=True),
            "Printed means": rank_summary(published.kite_results(setting)),
            "As printed": published.at_setting("kite_table_8", setting).set_index("algorithm")["mean_rank"],
        }
    )[[*FAMILY, "χ²", "p", "Iman-Davenport p", "CD"]]


def table_9(means: pd.DataFrame, rand: pd.DataFrame) -> pd.DataFrame:
    """As in the paper, without TSA."""
    as_printed = published.printed("kite_table_9").set_index("algorithm")["mean_rank"]
    nine = list(as_printed.index)
    columns = {
        "Our means": rank_summary(means[nine]),
        "Our Rand indices": rank_summary(rand[nine], higher_is_better=True),
        "Printed means": rank_summary(published.kite_rivals()[nine]),
    }
    return pd.DataFrame(columns).assign(**{"As printed": as_printed}).rename_axis("Mean rank or test")


def nemenyi_against_clbka(means: pd.DataFrame) -> pd.DataFrame:
    ranks = statistics.mean_ranks(means)
    gaps = (ranks - ranks["CLBKA"]).drop("CLBKA")
    return pd.DataFrame(
        {"Rank gap": gaps, "Differs": gaps.abs() > statistics.critical_difference(*means.shape[::-1])}
    )


def table_10(means: Means) -> pd.DataFrame:
    blocks = {}
    for setting in SETTINGS:
        as_printed = published.at_setting("kite_table_10", setting).set_index("algorithm")
        sources = {
            "Our means": nemenyi_against_clbka(means[setting]),
            "Printed means": nemenyi_against_clbka(published.kite_results(setting)),
            "As printed": as_printed[["rank_minus_clbka", "significant"]].set_axis(
                ["Rank gap", "Differs"], axis=1
            ),
        }
        blocks[describe(setting)] = side_by_side(sources)
    return pd.concat(blocks, names=["Setting", "Against CLBKA"])


def wilcoxon_table(means: pd.DataFrame, setting: Setting) -> pd.DataFrame:
    """One of Tables 11 to 14. On the printed means we use the two methods that the paper's rows mix."""
    as_printed, theirs = (
        published.at_setting("kite_tables_11_to_14", setting),
        published.kite_results(setting),
    )
    pairs = list(zip(as_printed["first"], as_printed["second"], strict=True))
    tests = {
        "Our means": [statistics.wilcoxon(means[a], means[b]) for a, b in pairs],
        "Printed means": [
            statistics.wilcoxon(theirs[a], theirs[b], "normal")
            if a == "BKA"
            else statistics.wilcoxon_z_from_p(theirs[a], theirs[b])
            for a, b in pairs
        ],
    }
    names = pd.Index([f"{a} vs {b}" for a, b in pairs], name="Pair")
    frames = {
        name: pd.DataFrame([(t.p, t.z, t.effect) for t in found], names, ["p", "z", "r"])
        for name, found in tests.items()
    }
    return side_by_side(frames | {"As printed": as_printed[["p", "z", "r"]].set_axis(names)})


def follows_from_printed_means(table: pd.DataFrame) -> pd.Series:
    """Whether each row of a `wilcoxon_table` has the printed p, to one unit of its last digit."""
    return pd.Series(
        np.isclose(table["Printed means: p"], table["As printed: p"], rtol=0, atol=1e-5), table.index
    )


def table_15(runs: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Mean": ("objective", "mean", "mean"),
        "Deviation": ("objective", "std", "std"),
        "Rand": ("rand_self_pairs", "mean", "rand_mean"),
        "Rand deviation": ("rand_self_pairs", "std", "rand_std"),
    }
    as_printed, blocks = published.printed("kite_table_15"), {}
    for beta, group in runs.groupby("algorithm"):
        cases = group.groupby("dataset", sort=False)
        ours = pd.DataFrame(
            {name: cases[measure].agg(statistic) for name, (measure, statistic, _) in columns.items()}
        )
        theirs = as_printed[as_printed["beta"] == beta].set_index("dataset")[
            [column for *_, column in columns.values()]
        ]
        theirs = _for_cases(theirs.set_axis(list(columns), axis=1), ours.index)
        blocks[f"{beta:g}"] = side_by_side({"Ours": ours.round(12), "Paper": theirs.round(12)})
    return _stacked(blocks, "β")

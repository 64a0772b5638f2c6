"""The numbers that the papers print. Algorithms go by their titles, as in a notebook's runs."""

import pandas as pd

from swarmclust.algorithms.registry import ALGORITHMS
from swarmclust.locations import DATA
from swarmclust.summaries import by_set

Setting = tuple[int, int]  # population, iterations


def printed(name: str) -> pd.DataFrame:
    frame = pd.read_csv(DATA / "published" / f"{name}.csv")
    for column in frame.columns.intersection(["algorithm", "first", "second"]):
        frame[column] = [ALGORITHMS[algorithm].title for algorithm in frame[column]]
    return frame


def at_setting(name: str, setting: Setting) -> pd.DataFrame:
    frame = printed(name)
    return frame[(frame["population"] == setting[0]) & (frame["iterations"] == setting[1])]


def text_value(name: str) -> float:
    return float(printed("text_values").set_index("name")["value"][name])


def kite_results(setting: Setting, statistic: str = "mean") -> pd.DataFrame:
    """One statistic from Tables 3 to 6. Empty for a setting that the paper did not run."""
    rows = at_setting("kite_tables_3_to_6", setting)
    return by_set(rows, statistic) if len(rows) else pd.DataFrame()


def kite_rivals(statistic: str = "mean") -> pd.DataFrame:
    return by_set(printed("kite_table_7"), statistic)


def coyote_results(table: int) -> pd.DataFrame:
    rows = printed("coyote_tables_2_to_7")
    return by_set(rows[rows["table"] == table], "value")


def best_known(objective: str = "distance") -> pd.Series:
    """Not from the papers: the lowest value found so far on each small set."""
    return pd.read_csv(DATA / "best_known.csv", index_col="dataset")[objective]

"""The kite paper's claims, each with the cases that decide it."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from swarmclust import statistics
from swarmclust.lab.lab import Lab
from swarmclust.output.words import listed, share, span
from swarmclust.papers import audit, facts, kite, kite_tables, published, timing
from swarmclust.papers.kite import FAMILY, FIRST, SETTINGS, VARIANTS
from swarmclust.papers.published import Setting
from swarmclust.papers.verdicts import TOLERANCE, Claim
from swarmclust.summaries import by_set, curves, is_best

_NEAR = f"Our mean is within {TOLERANCE}% of the printed one"
_LAST_DIGIT = "The value from the printed means is the printed one, to a unit of its last digit."


def all_claims(lab: Lab, main: Mapping[Setting, pd.DataFrame]) -> list[Claim]:
    return [
        *about_the_set_up(lab, main[FIRST]),
        *about_the_family(main),
        *about_the_rest(lab),
        *about_the_printed_tests(),
    ]


def about_the_set_up(lab: Lab, runs: pd.DataFrame) -> Iterator[Claim]:
    agrees = facts.table_1(facts.data_facts(lab, "kite", kite.sets(lab)), "kite")["Agrees"]
    yield Claim(
        "Table 1",
        "The data sets have the stated sizes.",
        "16 sets",
        "The file has the printed rows, features and classes.",
        agrees,
        f"Different: {listed(map(lab.title, agrees.index[~agrees]))}.",
    )
    yield Claim(
        "Table 2",
        "The settings of the experiments.",
        "P, T, β, p and the map's start",
        "Settings make no claim.",
        remark="We use them as stated.",
    )
    closest = audit.objective_table()["Closest"]
    yield Claim(
        "Eq. (10)",
        "The reported objective is the sum of squared errors.",
        f"Iris: {audit.printed_best()['iris']:g}",
        "The printed best is closer to the lowest known sum of squares, or its root, than to the lowest sum of distances.",
        closest != "distances",
        f"On Iris those are {published.best_known('sse')['iris']:.2f} and {published.best_known()['iris']:.2f}.",
        internal=True,
    )
    single = audit.cluster_count_table(lab)["One cluster"]
    yield Claim(
        "Section 3.8",
        "Each set is clustered with Table 1's k.",
        "k from 2 to 6",
        "The printed best is not the optimum for one cluster (within 1e-5).",
        ~single,
        f"One cluster: {listed(map(lab.title, single.index[single]))}.",
        internal=True,
    )
    heart = audit.heart_table().loc["heart"]
    yield Claim(
        "Tables 3 to 7 and 15",
        "The Heart rows are results on the Heart data.",
        f"Best {heart['Printed best']:g}, Rand {heart['Printed Rand']:g}",
        "The printed best is not below the best known value; the printed Rand index is possible with 270 rows.",
        [heart["Printed best"] >= heart["Best known"], heart["Possible with these rows"]],
        f"The best known value is {heart['Best known']:g}; Hepatitis is printed as {audit.printed_best()['hepatitis']:g}.",
        internal=True,
    )
    filled, printed = (
        audit.hepatitis_table(lab)["Sum of distances"].iloc[0],
        audit.printed_best()["hepatitis"],
    )
    yield Claim(
        "Section 3.8",
        "The gaps in Hepatitis are filled with column means.",
        f"Best {printed:g}",
        "With that filling, the best value is within 1% of the printed best.",
        [abs(filled / printed - 1) <= 0.01],
        f"That filling gives {filled:g}.",
    )
    rand = audit.rand_table(runs)
    matches = {name: np.isclose(rand[name], rand["Printed"], rtol=0, atol=1e-6) for name in rand.columns[:2]}
    yield Claim(
        "Table 15",
        "The reported index is the Rand index.",
        span(rand["Printed"], "g"),
        "Where the printed index never varies, ours equals it to six digits.",
        matches["Rand index"],
        f"If each row is also paired with itself, {share(matches['With self-pairs'])} match.",
    )
    as_printed, classical = audit.levy_scales()
    yield Claim(
        "Eq. (9)",
        "The Lévy step has its classical scale.",
        f"σ = {as_printed:.5f}",
        "The printed formula gives Mantegna's σ at β = 1.5.",
        [np.isclose(as_printed, classical)],
        f"Mantegna's is {classical:.5f}; the formula lacks a factor β.",
        internal=True,
    )


def about_the_family(main: Mapping[Setting, pd.DataFrame]) -> Iterator[Claim]:
    """The claims that rest on runs of the four kite algorithms, and so on our reading of them."""
    off = {
        setting: kite.percent_off(by_set(runs), published.kite_results(setting))
        for setting, runs in main.items()
    }
    for setting, table in off.items():
        sizes = table[VARIANTS].abs().to_numpy()
        yield Claim(
            f"Table {3 + SETTINGS.index(setting)}",
            f"The means of LBKA, CBKA and CLBKA at {kite.describe(setting)}.",
            f"CLBKA on Iris: {published.kite_results(setting).loc['iris', 'CLBKA']:g}",
            f"{_NEAR}, on each comparable set.",
            sizes <= TOLERANCE,
            f"The median difference is {np.median(sizes):.2f}% and the largest {sizes.max():.1f}%.",
        )
    bka = pd.concat(off.values())["BKA"]
    yield Claim(
        "Tables 3 to 6",
        "The means of BKA.",
        f"On Iris: {published.kite_results(FIRST).loc['iris', 'BKA']:g}",
        f"{_NEAR}, on each comparable set and setting.",
        bka.abs() <= TOLERANCE,
        f"Ours differ by {span(bka, '+.1f')}%.",
    )

    ours = {
        setting: kite.with_table_1_k(runs[runs["algorithm"].isin(FAMILY)]) for setting, runs in main.items()
    }
    means = {setting: by_set(runs) for setting, runs in ours.items()}
    theirs = kite_tables.printed_means().values()
    winners = pd.concat([statistics.pairwise_wilcoxon(table) for table in means.values()])
    against_bka = winners[winners["first"] == "BKA"]
    yield Claim(
        "Tables 11 to 14",
        "Chaos and Lévy flight each improve BKA.",
        "All 12 tests significant",
        "The variant beats BKA by Wilcoxon's test with Holm's correction (5%), in each setting.",
        against_bka["better"] == against_bka["second"],
    )
    against_clbka = winners[(winners["second"] == "CLBKA") & (winners["first"] != "BKA")]
    yield Claim(
        "Tables 11 to 14",
        "CLBKA is better than LBKA and than CBKA.",
        "All 8 tests significant",
        "CLBKA wins by Wilcoxon's test with Holm's correction (5%), in each setting.",
        against_clbka["better"] == "CLBKA",
    )
    yield Claim(
        "Section 4.1",
        "CLBKA is best, or as good as the best, on every set.",
        f"True in {share(is_best(pd.concat(theirs))['CLBKA'])} printed rows",
        "CLBKA has the lowest mean of the four, to six digits, on each set and setting.",
        pd.concat([t["CLBKA"] <= t.min(axis=1) * (1 + 5e-6) for t in means.values()]),
    )
    deviations = pd.concat([by_set(runs, statistic="std") for runs in ours.values()])
    yield Claim(
        "Section 4.1",
        "CLBKA is the most stable.",
        f"True in {share(is_best(pd.concat([published.kite_results(s, 'std') for s in SETTINGS]))['CLBKA'])} printed rows",
        "CLBKA has the lowest standard deviation of the four, on each set and setting.",
        is_best(deviations)["CLBKA"],
    )
    ranks = pd.DataFrame([statistics.mean_ranks(table) for table in means.values()])
    yield Claim(
        "Table 8",
        "CLBKA has the lowest mean rank.",
        f"Its rank is {span([statistics.mean_ranks(t)['CLBKA'] for t in theirs], '.2f')}",
        "CLBKA's mean rank is the lowest, in each setting.",
        is_best(ranks)["CLBKA"],
        f"Its rank is {span(ranks['CLBKA'], '.2f')}; BKA's is {span(ranks['BKA'], '.2f')}.",
    )
    gaps = pd.concat(
        [kite_tables.nemenyi_against_clbka(table).loc[["BKA", "CBKA"]] for table in means.values()]
    )
    yield Claim(
        "Table 10",
        "By Nemenyi's test, CLBKA is better than BKA and than CBKA.",
        "All 8 tests significant",
        "The rank gap favours CLBKA and exceeds the critical difference, in each setting.",
        gaps["Differs"] & (gaps["Rank gap"] > 0),
    )


def about_the_rest(lab: Lab) -> Iterator[Claim]:
    progress = curves(kite.study(lab, kite.family(), traces=True))
    early = progress[progress["evaluations"] <= 0.4 * progress["evaluations"].max() + 1]
    yield Claim(
        "Figures 7 to 21",
        "CLBKA converges fastest.",
        "Near its end within a few hundred iterations",
        f"After 40% of a run at {kite.describe(FIRST)}, CLBKA has the lowest mean of the four, on each set.",
        is_best(by_set(early, "mean", "last"))["CLBKA"],
    )
    rivals, quoted = by_set(kite.rival_runs(lab)), published.kite_rivals()
    near = kite.percent_off(rivals, quoted)[list(kite.RIVALS)].abs() <= TOLERANCE
    yield Claim(
        "Table 7",
        "The quoted means of the six rivals.",
        "Copied from three other papers",
        f"{_NEAR}, on the sets that are comparable with Table 1's k.",
        near,
        "; ".join(f"{name} {share(column)}" for name, column in near.items()) + ".",
    )
    wins = is_best(rivals).sum()
    yield Claim(
        "Table 7",
        "CLBKA is the best of the ten on most sets.",
        f"Best on {share(is_best(quoted)['CLBKA'])}",
        "CLBKA has the lowest mean on more than half of the sets.",
        [wins["CLBKA"] > len(rivals) / 2],
        f"CLBKA is best on {wins['CLBKA']}; {wins.idxmax()} has most wins, {wins.max()}.",
    )
    ranks = statistics.mean_ranks(rivals.drop(columns="TSA"))
    yield Claim(
        "Table 9, Figure 22",
        "CLBKA has the lowest mean rank among the rivals.",
        f"Its rank is {statistics.mean_ranks(quoted.drop(columns='TSA'))['CLBKA']:g}",
        "Among the nine algorithms of Table 9, CLBKA's mean rank is the lowest.",
        [ranks["CLBKA"] == ranks.min()],
        f"Its rank is {ranks['CLBKA']:.2f}; the lowest is {ranks.idxmin()}'s, {ranks.min():.2f}.",
    )
    beta_table = published.printed("kite_table_15").rename(columns={"beta": "algorithm"})
    by_beta = by_set(kite.beta_runs(lab, beta_table["algorithm"].unique(), both_ways=True))
    off = kite.percent_off(by_beta, by_set(beta_table, "mean")).abs()
    yield Claim(
        "Table 15",
        "The means of CLBKA at β = 1.3 and 1.7.",
        f"On Iris: {span(by_set(beta_table, 'mean').loc['iris'], 'g')}",
        f"{_NEAR}, on each comparable set.",
        off <= TOLERANCE,
        f"The largest difference is {off.max(axis=None):.1f}%.",
    )
    change = 100 * (by_beta.max(axis=1) / by_beta.min(axis=1) - 1)
    yield Claim(
        "Section 4.6",
        "CLBKA is insensitive to β.",
        "Only minor fluctuations",
        f"The means at β = 1.3 and 1.7 are within {TOLERANCE}% of each other, on each set.",
        change <= TOLERANCE,
        f"The largest difference is {change.max():.1f}%.",
    )
    slopes = timing.exponents(timing.timings(lab, anew=False))
    follows = (slopes["CLBKA"] - slopes["The paper's formula"]).abs() < 0.5
    yield Claim(
        "Section 3.11",
        "The time of a run is O(P·k·d·T).",
        "No factor for the rows",
        "The measured exponent of each size rounds to the formula's.",
        follows,
        f"Not so for: {listed(follows.index[~follows])}.",
    )
    yield Claim(
        "Section 3.11",
        "CLBKA has the same complexity as BKA.",
        "The same order",
        "The two measured exponents of each size differ by less than 0.5.",
        (slopes["CLBKA"] - slopes["BKA"]).abs() < 0.5,
    )


def about_the_printed_tests() -> Iterator[Claim]:
    """Whether the printed statistics follow from the printed means. No run enters these."""
    means = kite_tables.printed_means()
    ranks = [(statistics.mean_ranks(means[s]), published.at_setting("kite_table_8", s)) for s in SETTINGS]
    nine = published.printed("kite_table_9")
    for table, pairs in (
        (8, ranks),
        (9, [(statistics.mean_ranks(published.kite_rivals()[nine["algorithm"]]), nine)]),
    ):
        holds = [
            np.isclose(ours[theirs["algorithm"]], theirs["mean_rank"], rtol=0, atol=1.01e-4)
            for ours, theirs in pairs
        ]
        yield Claim(
            f"Table {table}",
            "The mean ranks follow from the printed means.",
            span(pd.concat([p[1] for p in pairs])["mean_rank"], "g"),
            _LAST_DIGIT,
            holds,
            internal=True,
        )
    ten, cd = kite_tables.table_10(means), statistics.critical_difference(4, len(means[FIRST]))
    printed_cd = published.text_value("kite_critical_difference")
    yield Claim(
        "Table 10",
        "The Nemenyi tests follow from the printed means.",
        f"Critical difference {printed_cd}",
        _LAST_DIGIT,
        [
            *np.isclose(ten["Printed means: Rank gap"], ten["As printed: Rank gap"], rtol=0, atol=1.01e-4)
            & (ten["Printed means: Differs"] == ten["As printed: Differs"]),
            abs(cd - printed_cd) <= 0.01,
        ],
        f"The critical difference is {cd:.3f}.",
        internal=True,
    )
    for number, setting in enumerate(SETTINGS, 11):
        tests = kite_tables.wilcoxon_table(means[setting], setting)
        yield Claim(
            f"Table {number}",
            "The Wilcoxon p-values follow from the printed means.",
            span(tests["As printed: p"], ".5f"),
            f"{_LAST_DIGIT} Rows with BKA take the normal approximation, the others the exact test.",
            kite_tables.follows_from_printed_means(tests),
            f"The printed means give {span(tests['Printed means: p'], '.5f')}.",
            internal=True,
        )
    effects = published.printed("kite_tables_11_to_14")["r"]
    yield Claim(
        "Tables 11 to 14",
        "The column r holds effect sizes.",
        f"r = {span(effects, 'g')}",
        "It lies between −1 and 1.",
        effects.abs() <= 1,
        internal=True,
    )
    slips = audit.kite_slips()
    yield Claim(
        "Tables 3 to 7, section 4.2",
        "The tables agree with each other and with the text.",
        "See the audit",
        "Means lie between best and worst, Tables 3 and 7 agree, and the text names Table 7's winners.",
        [slips.empty],
        f"{len(slips)} small slips: {'; '.join(slips['Where'])}.",
        internal=True,
    )

"""Print the tables of docs/performance.md from saved benchmark runs, and draw its plot.

python bench/report.py RUN.json [MORE.json ...] --plot docs/performance.png
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

from compare_models import markdown

PHASES = ("dense", "multiply", "project", "rotate", "update")


def by_group(paths):
    """Each benchmark's median seconds and extra figures, by group and name; later files win."""
    groups = defaultdict(dict)
    for path in paths:
        for entry in json.loads(path.read_text(encoding="utf-8"))["benchmarks"]:
            name = entry["name"].removeprefix("test_")
            name = name.partition("[")[0] if entry["group"].startswith(("solve", "svt")) else name
            groups[entry["group"]][name] = entry["extra_info"] | {"s": entry["stats"]["median"]}
    return groups


def solves(groups):
    return {name[6:]: runs for name, runs in groups.items() if name.startswith("solve ")}


def speed_up(runs, name):
    return runs["reference"]["s"] / runs[name]["s"]


def solve_table(groups):
    rows = [
        [
            case,
            f"{runs['reference']['s']:.1f} s",
            f"{runs['fast']['s']:.3f} s",
            f"**{speed_up(runs, 'fast'):.0f}×**",
            f"{runs['fast']['error']:.0e}",
            f"{speed_up(runs, 'exact'):.1f}×",
        ]
        for case, runs in solves(groups).items()
    ]
    return markdown(["Problem", "Reference", "`fast`", "Ratio", "Error", "`exact`"], rows)


def phase_table(groups):
    sgemm = groups["peak"]["sgemm"]
    rows = []
    for case, runs in list(solves(groups).items())[:5]:
        spent = runs["fast"]["profile"]
        shares = [spent[phase] / spent["total"] for phase in PHASES]
        shares.append(spent["flops"] / spent["total"] / (sgemm["flops"] / sgemm["s"]))
        rows.append([case, *(f"{share:.0%}" for share in shares)])
    peak = f"Of `sgemm`'s {sgemm['flops'] / sgemm['s'] / 1e9:.0f} GFLOPS"
    return markdown(["Problem", *PHASES, peak], rows)


def other_table(group, runs):
    rows = []
    for name, run in runs.items():
        figures = {k: v for k, v in run.items() if k != "s" and isinstance(v, int | float)}
        notes = ", ".join(f"{key} {value:.4g}" for key, value in figures.items())
        rows.append([name, f"{run['s']:.4g}", notes])
    return markdown([group, "Seconds", ""], rows)


def plot(groups, path):
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    ratios, scale = figure.subplots(1, 2, width_ratios=[3, 2])
    cases = solves(groups)
    for name in ("fast", "exact"):
        bars = ratios.barh(
            list(cases), [speed_up(runs, name) for runs in cases.values()], label=name
        )
        if name == "fast":
            ratios.bar_label(bars, fmt="%.0f×", padding=2)
    ratios.set(xlabel="times faster than the NumPy reference", xmargin=0.1)
    ratios.invert_yaxis()
    ratios.legend()
    sizes = sorted(groups["scale"].values(), key=lambda run: run["nodes"])
    nodes = [run["nodes"] for run in sizes]
    scale.loglog(nodes, [run["s"] for run in sizes], "o-", label="seconds")
    scale.loglog(nodes, [run["peak_gb"] for run in sizes], "s-", label="peak memory, GB")
    scale.set_xticks(nodes, [f"{count:,}" for count in nodes])
    scale.set(xlabel="nodes", title="AMCSMMA on generated networks")
    scale.minorticks_off()
    scale.legend()
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    groups = by_group(options.runs)
    tables = [solve_table(groups), phase_table(groups)]
    print(*tables, *(other_table(*item) for item in groups.items()), sep="\n\n")
    if options.plot:
        plot(groups, options.plot)


if __name__ == "__main__":
    main()

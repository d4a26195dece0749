"""Measuring how well models rank pairs that they were not shown."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mirlink.evaluation.comparison import Comparison
    from mirlink.evaluation.experiments import case_study, gip_ablation, sparsity, thin
    from mirlink.evaluation.groups import loci_groups
    from mirlink.evaluation.independent import independent_test
    from mirlink.evaluation.metrics import Ranking
    from mirlink.evaluation.plots import plot_convergence
    from mirlink.evaluation.report import Report
    from mirlink.evaluation.splits import split
    from mirlink.evaluation.tuning import Sweep, Tuning, sweep, tune
    from mirlink.evaluation.validation import compare, cross_validate

# Names load on first use, so that a worker process starts without pandas or matplotlib.
_HOMES = {
    "comparison": ("Comparison",),
    "experiments": ("case_study", "gip_ablation", "sparsity", "thin"),
    "groups": ("loci_groups",),
    "independent": ("independent_test",),
    "metrics": ("Ranking",),
    "plots": ("plot_convergence",),
    "report": ("Report",),
    "splits": ("split",),
    "tuning": ("Sweep", "Tuning", "sweep", "tune"),
    "validation": ("compare", "cross_validate"),
}

__all__ = [
    "Comparison",
    "Ranking",
    "Report",
    "Sweep",
    "Tuning",
    "case_study",
    "compare",
    "cross_validate",
    "gip_ablation",
    "independent_test",
    "loci_groups",
    "plot_convergence",
    "sparsity",
    "split",
    "sweep",
    "thin",
    "tune",
]


def __getattr__(name: str) -> Any:
    home = next((home for home, names in _HOMES.items() if name in names), None)
    if home is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return __all__

"""Predict which small molecules act on which miRNAs by completing a network matrix."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    import mirlink.datasets as datasets
    import mirlink.evaluation as evaluation
    import mirlink.similarity as similarity
    from mirlink.evaluation import compare, cross_validate, independent_test, tune
    from mirlink.io import read_network
    from mirlink.models.baselines import (
        CollaborativeFactorization,
        GraphInference,
        KernelRidge,
        NetworkInference,
    )
    from mirlink.models.completion import AMCSMMA, BNNR, TSPN
    from mirlink.models.degree import Degree
    from mirlink.models.stack import Stack
    from mirlink.network import Network
    from mirlink.solver import ConvergenceWarning, complete, svt

# Names load on first use: pandas and scikit-learn take longer to import than a solve takes to run.
_SUBMODULES = ("building", "datasets", "evaluation", "io", "models", "similarity", "solver")
_HOMES = {
    "evaluation": ("compare", "cross_validate", "independent_test", "tune"),
    "io": ("read_network",),
    "models.baselines": (
        "CollaborativeFactorization",
        "GraphInference",
        "KernelRidge",
        "NetworkInference",
    ),
    "models.completion": ("AMCSMMA", "BNNR", "TSPN"),
    "models.degree": ("Degree",),
    "models.stack": ("Stack",),
    "network": ("Network",),
    "solver": ("ConvergenceWarning", "complete", "svt"),
}

__all__ = [
    "AMCSMMA",
    "BNNR",
    "TSPN",
    "CollaborativeFactorization",
    "ConvergenceWarning",
    "Degree",
    "GraphInference",
    "KernelRidge",
    "Network",
    "NetworkInference",
    "Stack",
    "compare",
    "complete",
    "cross_validate",
    "datasets",
    "evaluation",
    "independent_test",
    "read_network",
    "similarity",
    "svt",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"mirlink.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"mirlink.{home}"), name)
    raise AttributeError(f"module 'mirlink' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_SUBMODULES, "__version__"})

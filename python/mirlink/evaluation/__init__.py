"""Measuring how well models rank pairs that they were not shown."""

from mirlink.evaluation.comparison import Comparison
from mirlink.evaluation.groups import loci_groups
from mirlink.evaluation.independent import independent_test
from mirlink.evaluation.metrics import Ranking
from mirlink.evaluation.report import Report
from mirlink.evaluation.splits import split
from mirlink.evaluation.tuning import Sweep, Tuning, sweep, tune
from mirlink.evaluation.validation import compare, cross_validate

__all__ = [
    "Comparison",
    "Ranking",
    "Report",
    "Sweep",
    "Tuning",
    "compare",
    "cross_validate",
    "independent_test",
    "loci_groups",
    "split",
    "sweep",
    "tune",
]

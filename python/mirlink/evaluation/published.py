"""The settings and figures of the two papers.

AMCSMMA: Wang et al., Cells 12(8):1123, 2023. TSPN: Wang et al., Briefings in Bioinformatics
24(4):bbad234, 2023.
"""

from typing import Any

DATASET_1, DATASET_2 = "smmirna-1", "smmirna-2"

# Where they differ from the models' defaults.
SETTINGS: dict[tuple[str, str], dict[str, Any]] = {
    (DATASET_2, "amcsmma"): {"rounds": 1},
    (DATASET_2, "tspn"): {"alpha": 2, "beta": 10, "p": 1, "rounds": 1},
}

# AUC: 5-fold, then leave-one-out against all, the miRNA's and the molecule's candidates.
_CROSS_VALIDATION = {
    (DATASET_1, "amcsmma"): (0.9910, 0.9923, 0.9898, 0.8222),
    (DATASET_1, "tspn-leaking"): (0.9934, 0.9938, 0.9902, 0.8162),
    (DATASET_1, "bnnr"): (0.9758, 0.9822, 0.9793, 0.8253),
    (DATASET_1, "cmf"): (0.9836, 0.9868, 0.9833, 0.8377),
    (DATASET_1, "nbi"): (0.8554, 0.8843, 0.8837, 0.7497),
    (DATASET_2, "amcsmma"): (0.8768, 0.8861, 0.8880, 0.7232),
    (DATASET_2, "tspn-leaking"): (0.8834, 0.8925, 0.8915, 0.7374),
    (DATASET_2, "bnnr"): (0.8759, 0.8433, 0.8852, 0.7350),
    (DATASET_2, "cmf"): (0.8632, 0.8770, 0.8836, 0.7591),
    (DATASET_2, "nbi"): (0.7104, 0.7264, 0.7846, 0.6100),
}
LOO_METRICS = ("auc", "auc_col_fixed", "auc_row_fixed")

_RATIOS = [f"average_precision_1_to_{ratio}" for ratio in (100, 50, 1)]
_THRESHOLDS = [
    f"{figure}_at_best_{target}"
    for target in ("f1", "accuracy", "mcc")
    for figure in ("precision", "recall", "f1", "accuracy", "mcc")
]
INDEPENDENT_METRICS = ("auc", "average_precision", *_RATIOS)
_INDEPENDENT = {
    "tspn": dict(zip(INDEPENDENT_METRICS, (0.9970, 0.1318, 0.4832, 0.6608, 0.9931), strict=True)),
    "bnnr": dict(zip(INDEPENDENT_METRICS, (0.9891, 0.1104, 0.3742, 0.6003, 0.9887), strict=True)),
    "amcsmma": {"auc": 0.9981}
    | dict(zip(_THRESHOLDS[:5], (0.9851, 0.9861, 0.9856, 0.9855, 0.9711), strict=True))
    | dict(zip(_THRESHOLDS[5:10], (0.9882, 0.9830, 0.9855, 0.9856, 0.9708), strict=True))
    | dict(zip(_THRESHOLDS[10:], (0.9868, 0.9839, 0.9852, 0.9853, 0.9713), strict=True)),
}

# Each case study's molecule, and by model the confirmed pairs among the best so many.
CASES: dict[str, tuple[str | None, dict[str, dict[int, int]]]] = {
    "all pairs": (
        None,
        {"amcsmma": {20: 9, 100: 33}, "tspn": {10: 6}, "bnnr": {20: 6}, "cmf": {20: 7}},
    ),
    "5-fluorouracil": (
        "CID:3385",
        {
            "amcsmma": {20: 20, 50: 34},
            "tspn": {20: 14, 50: 29},
            "bnnr": {20: 17, 50: 32},
            "cmf": {20: 17, 50: 29},
        },
    ),
    "decitabine": (
        "CID:451668",
        {
            "amcsmma": {20: 16, 50: 26},
            "tspn": {20: 15, 50: 28},
            "bnnr": {20: 16, 50: 27},
            "cmf": {20: 16, 50: 27},
        },
    ),
    "etoposide": ("CID:36462", {"tspn": {20: 13, 50: 25}}),
}


def figures(dataset: str, experiment: str, model: str) -> dict[str, float]:
    """What was published for one model in one experiment, by metric."""
    if experiment == "independent":
        return _INDEPENDENT.get(model, {})
    if (dataset, experiment, model) == (DATASET_1, "kfold, 10% of pairs", "tspn"):
        return {"auc": 0.9474}
    if (dataset, experiment, model) == (DATASET_1, "loo, 10% of pairs", "tspn"):
        return dict(zip(LOO_METRICS, (0.9608, 0.9530, 0.7195), strict=True))
    if (row := _CROSS_VALIDATION.get((dataset, model))) is None:
        return {}
    by_protocol = {"kfold": {"auc": row[0]}, "loo": dict(zip(LOO_METRICS, row[1:], strict=True))}
    return by_protocol.get(experiment, {})

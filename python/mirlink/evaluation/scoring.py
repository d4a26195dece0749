"""One fold's work: fit on its training network, and measure."""

from copy import deepcopy
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from mirlink.evaluation import estimators
from mirlink.evaluation.metrics import Ranking, within_row_auc
from mirlink.evaluation.splits import Fold
from mirlink.network import Network


@dataclass(frozen=True)
class Outcome:
    """What is kept of a fit. Its scores are not, so that memory does not grow with the folds."""

    held_out: int
    candidates: int
    figures: dict[str, float]
    fit_seconds: float
    converged: bool
    ranking: Ranking | None  # first repeat only, for the curves
    history: list[list[float]] | None  # first fold only, for the convergence plot

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"ranking": self.ranking and self.ranking.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Outcome":
        ranking = stored["ranking"] and Ranking.from_dict(stored["ranking"])
        return replace(cls(**stored), ranking=ranking)


def score_fold(model: Any, network: Network, fold: Fold, k: tuple[int, ...]) -> Outcome:
    unknown = fold.candidates(network)
    if not unknown.any():
        raise ValueError(
            f"fold {fold.number + 1} has no candidates: every pair of its held-out "
            f"{fold.protocol.removeprefix('new-')} is known; use fewer folds"
        )
    model, training = deepcopy(model), fold.training(network)
    start = perf_counter()
    fitted = estimators.fit(model, training)
    fit_seconds = perf_counter() - start

    scores = estimators.checked_scores(fitted, network)
    rows, cols = np.unravel_index(fold.held, network.shape)
    ranking = Ranking.of(scores[rows, cols], scores[unknown])
    local = {}
    if fold.protocol in ("loo", "new-rows"):
        local["auc_row_fixed"] = within_row_auc(scores, unknown, rows, cols)
    if fold.protocol in ("loo", "new-cols"):
        local["auc_col_fixed"] = within_row_auc(scores.T, unknown.T, cols, rows)
    is_drawn = fold.repeat == 0 and not fold.forgotten.size
    return Outcome(
        ranking.positives,
        ranking.candidates,
        ranking.metrics(k) | {name: value for name, value in local.items() if value is not None},
        fit_seconds,
        converged(fitted),
        ranking if is_drawn else None,
        history(fitted) if is_drawn and fold.number == 0 else None,
    )


def converged(fitted: Any) -> bool:
    return bool(np.all(getattr(fitted, "converged_", True)))


def history(fitted: Any) -> list[list[float]] | None:
    """The relative changes of each round, where the model keeps them in that form."""
    try:
        return [[float(change) for change in changes] for changes in fitted.history_]
    except (AttributeError, TypeError, ValueError):
        return None

"""How well held-out pairs rank against candidates. Ties are handled as scikit-learn does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

DEFAULT_K = (10, 20, 50, 100)


@dataclass(frozen=True)
class Ranking:
    """Where each positive stands, best first: all that the metrics and curves need."""

    candidates: int
    candidates_above: Indices
    candidates_tied: Indices
    positives_reached: Indices  # the positives that score at least as high, itself included

    @classmethod
    def of(cls, positives: ArrayLike, candidates: ArrayLike) -> "Ranking":
        """Rank the scores of the positives against those of the candidates."""
        # Sorting bare values is vectorised, and far cheaper than the argsort of a ROC routine.
        tested, others = np.sort(positives, axis=None), np.sort(candidates, axis=None)
        if not tested.size or not others.size:
            raise ValueError("a ranking needs at least one positive and one candidate")
        if np.isnan(tested[-1]) or np.isnan(others[-1]):
            raise ValueError("scores that are NaN cannot be ranked")
        best_first = tested[::-1]
        not_above = np.searchsorted(others, best_first, side="right")
        return cls(
            others.size,
            others.size - not_above,
            not_above - np.searchsorted(others, best_first),
            tested.size - np.searchsorted(tested, best_first),
        )

    @property
    def positives(self) -> int:
        return self.positives_reached.size

    @property
    def candidates_reached(self) -> Indices:
        return self.candidates_above + self.candidates_tied

    @property
    def precisions(self) -> Floats:
        """The precision with each positive's score as the threshold."""
        return self.positives_reached / (self.positives_reached + self.candidates_reached)

    def auc(self) -> float:
        """The mean share of candidates scored below a positive; ties count half."""
        return (
            1 - float(np.mean(self.candidates_above + self.candidates_tied / 2)) / self.candidates
        )

    def average_precision(self) -> float:
        return float(self.precisions.mean())

    def hits(self, k: int) -> float:
        """The positives among the best `k`; a tie across the cut counts in proportion."""
        positives_above = np.searchsorted(self.positives_reached, self.positives_reached)
        tie_size = self.positives_reached - positives_above + self.candidates_tied
        places_left = k - positives_above - self.candidates_above
        return float(np.clip(places_left / tie_size, 0, 1).sum())

    def metrics(self, k: Iterable[int] = DEFAULT_K) -> dict[str, float]:
        figures = {"auc": self.auc(), "average_precision": self.average_precision()}
        for depth in k:
            hits = self.hits(depth)
            figures[f"precision_at_{depth}"] = hits / min(depth, self.positives + self.candidates)
            figures[f"recall_at_{depth}"] = hits / self.positives
        return figures

    def threshold_metrics(self) -> dict[str, float]:
        """Five figures at each of the thresholds that maximise F1, accuracy and MCC."""
        # Each maximum lies at a positive's score, or where nothing is called positive.
        tp = np.append(self.positives_reached, 0).astype(float)
        fp = np.append(self.candidates_reached, 0).astype(float)
        fn, tn = self.positives - tp, self.candidates - fp
        spread = np.sqrt((tp + fp) * (tn + fn) * self.positives * self.candidates)
        figures = {
            "precision": tp / np.maximum(tp + fp, 1),
            "recall": tp / self.positives,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "accuracy": (tp + tn) / (self.positives + self.candidates),
            "mcc": (tp * tn - fp * fn) / np.maximum(spread, 1),
        }
        return {
            f"{name}_at_best_{target}": float(values[figures[target].argmax()])
            for target in ("f1", "accuracy", "mcc")
            for name, values in figures.items()
        }

    def to_dict(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Ranking":
        counts = {name: np.array(value) for name, value in stored.items() if name != "candidates"}
        return cls(stored["candidates"], **counts)


def within_row_auc(
    scores: Floats, unknown: NDArray[np.bool_], rows: Indices, cols: Indices
) -> float | None:
    """The mean share of its own row's candidates below each pair.

    Pairs whose row has no candidate are left out; None if that leaves nothing.
    """
    total, counted = 0.0, 0
    for row in np.unique(rows):
        if unknown[row].any():
            ranking = Ranking.of(scores[row, cols[rows == row]], scores[row, unknown[row]])
            total += ranking.auc() * ranking.positives
            counted += ranking.positives
    return total / counted if counted else None

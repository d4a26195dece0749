"""What every model shares: settings, fitting, and tables of ranked pairs."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from mirlink._checks import whole_number
from mirlink.models import ranking

if TYPE_CHECKING:
    import pandas as pd

    from mirlink.network import Network

Progress = Callable[[int, int, int, float], None]
"""Called after each solver step with (round_index, rounds, iteration, change)."""


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`. Like scikit-learn's, it leaves `hasattr` working."""


class Model(ABC):
    """A scorer of all pairs of a network, following scikit-learn's conventions.

    A subclass stores each argument of `__init__` unchanged under its own name, checks them when
    fitting, and implements `_score`.
    """

    scores_: NDArray[np.float64]
    network_: Network

    @abstractmethod
    def _score(self, network: Network) -> NDArray[np.floating[Any]]:
        """One score for each pair, in the shape of the associations."""

    def fit(self, network: Network, *, progress: Progress | None = None) -> Self:
        """Score every pair of `network`. Only models that iterate call `progress`."""
        from mirlink.network import Network

        if not isinstance(network, Network):
            raise TypeError(
                f"fit takes a Network, not {type(network).__name__}: "
                "use mirlink.Network(associations, row_similarity, col_similarity)"
            )
        # A fit that fails must not leave the previous network's scores to be read as its own.
        for fitted in [name for name in vars(self) if _is_fitted_name(name)]:
            delattr(self, fitted)
        scores = np.ascontiguousarray(self._score(network), dtype=np.float64)
        if not np.isfinite(scores).all():
            raise ValueError(f"{self!r} gave scores that are not finite; check its settings")
        self.scores_, self.network_ = scores, network
        return self

    def top(
        self,
        k: int | None = 20,
        *,
        row: str | None = None,
        col: str | None = None,
        evidence: int = 0,
    ) -> pd.DataFrame:
        """The `k` best unknown pairs (all of them for None), of one `row` or `col` if given.

        Ranks count within that selection, and equal scores keep the network's order.
        `evidence=n` adds the n nearest known neighbours of each pair on either side.
        """
        if k is not None:
            whole_number("k", k, 0)
        network = self.network_
        rows, cols = ranking.best_unknown(
            self.scores_,
            network.associations,
            k,
            row=None if row is None else network.row_index(row),
            col=None if col is None else network.col_index(col),
        )
        return self._table(rows, cols, evidence, rank=np.arange(1, len(rows) + 1))

    def predict(self, pairs: Any, *, evidence: int = 0) -> pd.DataFrame:
        """Score, rank among all unknown pairs, and `known`, for `pairs` in the order given.

        A known pair gets the rank that its score would have among the unknown ones.
        """
        associations = self.network_.associations
        rows, cols = self.network_.locate(pairs)
        ranks = ranking.ranks(self.scores_, associations, rows, cols)
        return self._table(rows, cols, evidence, rank=ranks, known=associations[rows, cols] != 0)

    def evidence(self, row: str, col: str, k: int = 3) -> pd.DataFrame:
        """Known pairs that support one prediction, up to `k` from either side.

        They are the rows most similar to `row` that are known to hit `col`, then the columns most
        similar to `col` that `row` is known to hit.
        """
        from mirlink.models.evidence import supporting_pairs

        whole_number("k", k, 0)
        network = self.network_
        return supporting_pairs(network, network.row_index(row), network.col_index(col), k)

    def _table(
        self, rows: ranking.Indices, cols: ranking.Indices, evidence: int, **columns: Any
    ) -> pd.DataFrame:
        from mirlink.models.evidence import evidence_columns

        whole_number("evidence", evidence, 0)
        if evidence:
            columns |= evidence_columns(self.network_, rows, cols, evidence)
        scores = self.scores_[rows, cols]
        return ranking.pair_table(self.network_, rows, cols, {"score": scores, **columns})

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters.values()
        return {parameter.name: parameter.default for parameter in parameters}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings; with `deep`, also those of inner models, as `outer__inner`."""
        settings = {name: getattr(self, name) for name in self._defaults()}
        for name, value in list(settings.items()):
            if deep and isinstance(value, Model):
                settings |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return settings

    def set_params(self, **settings: Any) -> Self:
        """Change settings; an unknown name changes none."""
        known = self.get_params()
        for name in settings:
            if name not in known:
                offered = f"it has {', '.join(known)}" if known else "it has none"
                raise ValueError(f"{type(self).__name__} has no setting {name!r}; {offered}")
        for name, value in sorted(settings.items()):
            outer, _, inner = name.partition("__")
            if inner:
                getattr(self, outer).set_params(**{inner: value})
            else:
                setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if repr(getattr(self, name)) != repr(default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    if not TYPE_CHECKING:  # a type checker would take it as leave to use any attribute

        def __getattr__(self, name: str) -> Any:
            if _is_fitted_name(name) and "scores_" not in vars(self):
                raise NotFittedError(
                    f"this {type(self).__name__} is not fitted yet: call fit(network) first"
                )
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")

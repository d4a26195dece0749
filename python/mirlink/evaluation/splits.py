"""Which known pairs each fold holds out."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mirlink._checks import whole_number
from mirlink.evaluation.checks import settled_seed
from mirlink.evaluation.metrics import Indices
from mirlink.network import Network

PROTOCOLS = ("kfold", "loo", "new-rows", "new-cols")
_WHOLE_AXIS = {"new-rows": 0, "new-cols": 1}


@dataclass(frozen=True)
class Fold:
    """The pairs that one fit is tested on, as indices into the flattened matrix."""

    protocol: str
    repeat: int
    number: int
    held: Indices
    # An inner fold of tuning treats its outer fold's pairs as never having been known.
    forgotten: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))

    def training(self, network: Network) -> Network:
        """All that the fold's fit is given."""
        return without(network, np.concatenate([self.held, self.forgotten]))

    def candidates(self, network: Network) -> NDArray[np.bool_]:
        """The unknown pairs; in a cold start, those of the held-out rows or columns."""
        unknown: NDArray[np.bool_] = network.associations == 0
        unknown.flat[self.forgotten] = True
        if (axis := _WHOLE_AXIS.get(self.protocol)) is not None:
            is_new = np.zeros(network.shape[axis], dtype=bool)
            is_new[np.unravel_index(self.held, network.shape)[axis]] = True
            unknown &= np.expand_dims(is_new, 1 - axis)
        return unknown


def without(network: Network, pairs: Indices) -> Network:
    """The network with these flat indices unknown."""
    associations = network.associations.copy()
    associations.flat[pairs] = 0
    return network.with_associations(associations)


@dataclass(frozen=True)
class Splits:
    """The folds of a run, made as they are needed. Repeat r is the same however many follow."""

    protocol: str
    n_splits: int
    repeats: int
    seed: int
    pairs: Indices
    groups: Indices

    def __len__(self) -> int:
        return self.n_splits * self.repeats

    def __iter__(self) -> Iterator[Fold]:
        labels, group_of = np.unique(self.groups, return_inverse=True)
        for repeat in range(self.repeats):
            fold_of = self._deal(labels.size, repeat)[group_of]
            for number in range(self.n_splits):
                yield Fold(self.protocol, repeat, number, self.pairs[fold_of == number])

    def _deal(self, count: int, repeat: int) -> Indices:
        """Groups go round the folds in random order, so that folds differ by one group at most."""
        if self.protocol == "loo":
            return np.arange(count)
        return np.random.default_rng([self.seed, repeat]).permutation(count) % self.n_splits

    def inner(self, outer: Fold, n_splits: int) -> Iterator[Fold]:
        """Folds within the training pairs of `outer`."""
        kept = ~np.isin(self.pairs, outer.held)
        protocol = "kfold" if self.protocol == "loo" else self.protocol
        if (count := np.unique(self.groups[kept]).size) < n_splits:
            raise ValueError(
                f"too little to tune on: a fold's training set has {count} pairs or groups "
                f"for {n_splits} inner folds"
            )
        splits = Splits(protocol, n_splits, 1, self.seed, self.pairs[kept], self.groups[kept])
        return (replace(fold, forgotten=outer.held) for fold in splits)


def split(
    network: Network,
    protocol: str = "kfold",
    n_splits: int = 5,
    repeats: int = 1,
    seed: int | None = 0,
    groups: Any = None,
) -> Splits:
    """The folds that `cross_validate` uses for the same arguments."""
    from mirlink.evaluation.groups import pair_groups  # needs pandas, which workers do without

    if not isinstance(network, Network):
        raise TypeError(f"expected a mirlink.Network, not {type(network).__name__}")
    given, protocol = protocol, str(protocol).lower().replace("_", "-")
    if protocol not in PROTOCOLS:
        raise ValueError(f"unknown protocol {given!r}: choose from {', '.join(PROTOCOLS)}")
    n_splits, repeats = whole_number("n_splits", n_splits, 2), whole_number("repeats", repeats, 1)
    pairs = np.flatnonzero(network.associations)
    if pairs.size < 2:
        raise ValueError(f"too few known pairs to make folds: the network has {pairs.size}")
    if pairs.size == network.associations.size:
        raise ValueError("every pair is known, so there are no candidates to rank against")

    axis = _WHOLE_AXIS.get(protocol)
    labels = pair_groups(network, groups, axis)
    count = np.unique(labels).size
    if protocol == "loo":
        n_splits, repeats = max(count, 2), 1
    if count < n_splits:
        units = {None: "known pairs", 0: "rows with a known pair", 1: "columns with a known pair"}
        unit = units[axis] if groups is None else "groups"
        raise ValueError(f"too few {unit} for {n_splits} folds: the network has {count}")
    return Splits(protocol, n_splits, repeats, settled_seed(seed), pairs, labels)

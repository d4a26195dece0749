"""Synthetic networks of any size, with planted structure and a realistic spectrum."""

import numpy as np

from mirlink._matrices import Array, frozen
from mirlink.network import Network, check_size

_TRAITS = 10
_FAMILY_SPREAD = 0.35
_BAND = 128


def generate(
    rows: int, cols: int, *, seed: int = 0, pairs: int | None = None, name: str = "synthetic"
) -> Network:
    """A synthetic network with `pairs` known pairs, by default 18·√(rows + cols).

    Every molecule and miRNA has hidden traits, which it shares with the rest of its family.
    Similarity falls with the distance between traits, and a pair is likelier the closer its two
    members are and the more studied each is. As in real data, each similarity has one dominant
    eigenvalue, and the rest fall off as a power law.
    """
    if min(rows, cols) < 1:
        raise ValueError(f"rows and cols must be at least 1, not {rows} and {cols}")
    if pairs is None:
        pairs = min(round(18 * np.sqrt(rows + cols)), max(1, rows * cols // 4))
    if not 0 <= pairs <= rows * cols:
        raise ValueError(f"pairs must be from 0 to {rows * cols}, not {pairs}")
    check_size(rows, cols)
    random = np.random.default_rng(seed)
    scales = np.arange(1, _TRAITS + 1) ** -0.75
    families = random.standard_normal((round(np.sqrt(rows + cols)), _TRAITS))
    molecules, mirnas = (
        (random.choice(families, size) + random.normal(0, _FAMILY_SPREAD, (size, _TRAITS))) * scales
        for size in (rows, cols)
    )
    return Network(
        _associations(molecules, mirnas, pairs, random),
        _similarity(molecules),
        _similarity(mirnas),
        row_names=[f"synthetic-molecule-{number}" for number in range(1, rows + 1)],
        col_names=[f"synthetic-mir-{number}" for number in range(1, cols + 1)],
        name=name,
        metadata={"synthetic": True},
    )


def _distances(first: Array, second: Array) -> Array:
    squares = np.zeros((len(first), len(second)))
    for trait in range(_TRAITS):  # unlike a matrix product, exactly symmetric on every machine
        step = np.subtract.outer(first[:, trait], second[:, trait])
        squares += np.square(step, out=step)
    return np.sqrt(squares, out=squares)


def _similarity(traits: Array) -> Array:
    similarity = np.empty((len(traits), len(traits)))
    for start in range(0, len(traits), _BAND):
        band = slice(start, start + _BAND)
        similarity[band] = 0.06 + 0.7 * np.exp(-1.7 * _distances(traits[band], traits))
    np.fill_diagonal(similarity, 1)
    return frozen(similarity)


def _associations(
    molecules: Array, mirnas: Array, pairs: int, random: np.random.Generator
) -> Array:
    """Draw `pairs` pairs without replacement: those with the largest log-odds plus Gumbel noise."""
    odds = random.gumbel(size=(len(molecules), len(mirnas)))
    # A few well-studied molecules and miRNAs have most of the pairs (Zipf's law).
    odds -= 1.5 * np.log(random.permutation(len(molecules)) + 8)[:, None]
    odds -= 0.7 * np.log(random.permutation(len(mirnas)) + 8)
    best = np.empty(0)
    for start in range(0, len(molecules), _BAND):
        band = odds[start : start + _BAND]
        band -= 4 * _distances(molecules[start : start + _BAND], mirnas)
        best = np.append(best, band)
        best = np.partition(best, -pairs)[-pairs:] if 0 < pairs < len(best) else best[:pairs]
    np.greater_equal(odds, best.min(initial=np.inf), out=odds)
    return frozen(odds)

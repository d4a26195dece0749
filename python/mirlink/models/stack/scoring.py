"""Training the learners on hidden pairs, and applying them to every pair in bands of rows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from mirlink.models.stack.examples import Describe, Examples, Mask, hide_parts
from mirlink.models.stack.networks import Networks
from mirlink.models.stack.weights import Matrix

Judge = Callable[[Matrix], Matrix]

_BAND_PAIRS = 2**21  # whose features take about 750 MB
_BLOCK_PAIRS = 2**12  # scored at once, to stay in the processor's cache
_TREE_SHARE = 0.3


def pair_evidence(
    known: Mask, describe: Describe, parts: int, members: int, trees: int, rng: np.random.Generator
) -> Matrix:
    """The evidence for every pair, learned by hiding pairs."""
    judge = _judge(hide_parts(known, describe, parts, rng), members, trees, rng)
    evidence = np.empty(known.shape, np.float32)
    for band in bands(known.shape):
        # These features need the whole network, so they are computed anew for each band.
        features = describe(known.astype(np.float32))
        cut = (each if len(each) == 1 else each[band].copy() for each in features)
        evidence[band] = in_blocks(judge, cut, evidence[band].shape)
    return evidence


def _judge(examples: Examples, members: int, trees: int, rng: np.random.Generator) -> Judge:
    networks = Networks(examples, members, rng)
    if not trees:
        return networks.evidence
    from mirlink.models.stack.trees import Trees  # scikit-learn is slow to import

    boosted = Trees(examples, trees, rng)
    return lambda block: np.average(
        [networks.evidence(block), boosted.evidence(block)], 0, [1 - _TREE_SHARE, _TREE_SHARE]
    )


def band_pairs(pairs: int) -> int:
    """Of how many pairs the features are held at once: never so few that it takes many passes."""
    return max(_BAND_PAIRS, pairs // 10)


def bands(shape: tuple[int, ...]) -> Iterator[slice]:
    return _runs(shape, band_pairs(shape[0] * shape[1]))


def _runs(shape: tuple[int, ...], pairs: int) -> Iterator[slice]:
    """Runs of whole rows, each of about so many pairs."""
    rows = max(pairs // shape[1], 1)
    return (slice(top, top + rows) for top in range(0, shape[0], rows))


def in_blocks(judge: Judge, features: Iterable[Matrix], shape: tuple[int, int]) -> Matrix:
    held = [np.broadcast_to(each.astype(np.float32, "C", copy=False), shape) for each in features]
    evidence = np.empty(shape, np.float32)
    for rows in _runs(shape, _BLOCK_PAIRS):
        block = np.array([each[rows] for each in held]).reshape(len(held), -1)
        evidence[rows] = judge(block.T).reshape(-1, shape[1])
    return evidence

"""Training the learners, and applying them to every pair in bands of rows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy.special import logsumexp

from mirlink.models.stack.examples import Describe, Examples, Mask, hide_parts, hide_rows
from mirlink.models.stack.networks import Networks
from mirlink.models.stack.newcomers import RULE_FEATURES, Newcomers
from mirlink.models.stack.side import Side
from mirlink.models.stack.weights import Matrix

Judge = Callable[[Matrix], Matrix]

BAND_PAIRS = 2**21  # whose features are held at once: about 750 MB
_BLOCK_PAIRS = 2**12  # scored at once, to stay in the processor's cache
_TREE_SHARE = 0.3
_NEWCOMER_SHARE = 0.9
_RULE_ROWS = 20  # with this many linked rows, a fixed rule counts as much as the networks


def pair_evidence(
    known: Mask, describe: Describe, parts: int, members: int, trees: int, rng: np.random.Generator
) -> Matrix:
    """The evidence for every pair, learned by hiding pairs."""
    judge = _judge(hide_parts(known, describe, parts, rng), members, trees, rng)
    evidence = np.empty(known.shape, np.float32)
    for band in _runs(known.shape, BAND_PAIRS):
        # These features need the whole network, so they are computed anew for each band.
        features = describe(known.astype(np.float32))
        cut = (each if len(each) == 1 else each[band].copy() for each in features)
        evidence[band] = _in_blocks(judge, cut, evidence[band].shape)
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


def with_new_nodes_ranked(
    evidence: Matrix, known: Mask, rows: Side, cols: Side, members: int, rng: np.random.Generator
) -> Matrix:
    """`evidence`, reordered for the nodes without a pair by what hiding whole nodes teaches."""
    by_row = _change_for_new_rows(evidence, known, rows, cols, members, rng)
    by_col = _change_for_new_rows(evidence.T, known.T, cols, rows, members, rng).T
    linked_rows, linked_cols = known.any(axis=1), known.any(axis=0)
    # Where both nodes are new, each side counts by how many of its partners it could learn from.
    row_share = linked_cols.mean() / (linked_cols.mean() + linked_rows.mean())
    by_row[:, ~linked_cols] *= row_share
    by_col[~linked_rows] *= 1 - row_share
    return evidence + by_row + by_col


def _change_for_new_rows(
    evidence: Matrix, known: Mask, side: Side, other: Side, members: int, rng: np.random.Generator
) -> Matrix:
    change, linked = np.zeros_like(evidence), known.any(axis=1)
    if linked.all() or linked.sum() < 2 or known[linked].all():
        return change
    before = evidence[~linked]
    learned = _new_row_evidence(known, side, other, members, rng)
    after = before + _NEWCOMER_SHARE * (learned - before)
    # Only a row with pairs can be hidden. Where most rows have none, such rows are not typical,
    # and say little about which of the others will turn out to have any.
    untypical = max(1 - 2 * float(linked.mean()), 0)
    after += untypical * (logsumexp(before, axis=1) - logsumexp(after, axis=1))[:, None]
    # Only hiding pairs tells how these rows stand beside the others, so their total stays.
    change[~linked] = after - before + (logsumexp(before) - logsumexp(after))
    return change


def _new_row_evidence(
    known: Mask, side: Side, other: Side, members: int, rng: np.random.Generator
) -> Matrix:
    newcomers = Newcomers(known.astype(np.float32, "C"), side, other)
    degree = known.sum(axis=1)
    linked, new = np.flatnonzero(degree), np.flatnonzero(degree == 0)
    examples = hide_rows(known[linked], newcomers.features(linked), rng)
    # A trait of a row has one independent example a row, however many pairs that row has.
    is_trait = np.array([each.shape[1] == 1 for each in newcomers.features(new[:1])])
    networks = Networks(
        examples, members, rng, 1 + 0.3 * is_trait * (degree @ degree) / degree.sum()
    )

    usual = np.average(np.maximum(examples.features[:, RULE_FEATURES], 0), 0, examples.weights)
    rule_share = _RULE_ROWS / (_RULE_ROWS + len(linked))
    evidence = np.empty((len(new), known.shape[1]), np.float32)
    for band in _runs(evidence.shape, BAND_PAIRS):
        features = list(newcomers.features(new[band]))
        learned = _in_blocks(networks.evidence, features, evidence[band].shape)
        votes = np.maximum(features[RULE_FEATURES], 0) / (usual[:, None, None] + 1e-6)
        rule = np.log(rule_share * (votes.mean(axis=0) + 0.03))
        evidence[band] = np.logaddexp(learned + np.log(1 - rule_share), rule)
        del features
    return evidence


def _runs(shape: tuple[int, ...], pairs: int) -> Iterator[slice]:
    """Runs of whole rows, each of about so many pairs."""
    rows = max(pairs // shape[1], 1)
    return (slice(top, top + rows) for top in range(0, shape[0], rows))


def _in_blocks(judge: Judge, features: Iterable[Matrix], shape: tuple[int, int]) -> Matrix:
    held = [np.broadcast_to(each.astype(np.float32, "C", copy=False), shape) for each in features]
    evidence = np.empty(shape, np.float32)
    for rows in _runs(shape, _BLOCK_PAIRS):
        block = np.array([each[rows] for each in held]).reshape(len(held), -1)
        evidence[rows] = judge(block.T).reshape(-1, shape[1])
    return evidence

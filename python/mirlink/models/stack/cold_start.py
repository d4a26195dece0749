"""Ranking for rows and columns without a pair, by what hiding whole nodes teaches."""

import numpy as np
from scipy.special import logsumexp

from mirlink.models.stack.examples import Mask, hide_rows
from mirlink.models.stack.networks import Networks
from mirlink.models.stack.newcomers import RULE_FEATURES, Newcomers
from mirlink.models.stack.scoring import bands, in_blocks
from mirlink.models.stack.side import Side
from mirlink.models.stack.weights import Matrix

_NEWCOMER_SHARE = 0.9
_RULE_ROWS = 20  # with this many linked rows, a fixed rule counts as much as the networks


def with_new_nodes_ranked(
    evidence: Matrix, known: Mask, rows: Side, cols: Side, members: int, rng: np.random.Generator
) -> Matrix:
    """`evidence`, reordered for the nodes without a pair."""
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
    doubt = 1 + 0.3 * is_trait * (degree @ degree) / degree.sum()
    networks = Networks(examples, members, rng, doubt)

    usual = np.average(np.maximum(examples.features[:, RULE_FEATURES], 0), 0, examples.weights)
    rule_share = _RULE_ROWS / (_RULE_ROWS + len(linked))
    evidence = np.empty((len(new), known.shape[1]), np.float32)
    for band in bands(evidence.shape):
        features = list(newcomers.features(new[band]))
        learned = in_blocks(networks.evidence, features, evidence[band].shape)
        votes = np.maximum(features[RULE_FEATURES], 0) / (usual[:, None, None] + 1e-6)
        rule = np.log(rule_share * (votes.mean(axis=0) + 0.03))
        evidence[band] = np.logaddexp(learned + np.log(1 - rule_share), rule)
        del features
    return evidence

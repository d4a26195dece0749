"""A small network and users' own models, for the tests of evaluation."""

from typing import ClassVar

import numpy as np

import mirlink


def small_network(rows=12, cols=18, seed=0):
    random = np.random.default_rng(seed)
    sides = [random.random((size, 2)) for size in (rows, cols)]

    def closeness(first, second):
        return np.exp(-6 * ((first[:, None] - second) ** 2).sum(axis=2))

    similarities = [closeness(side, side) for side in sides]
    return mirlink.Network(
        1.0 * (random.random((rows, cols)) < 0.7 * closeness(*sides)),
        *[np.where(similarity > 0.2, similarity, 0) for similarity in similarities],
        row_names=[f"drug {row}" for row in range(rows)],
        col_names=[f"hsa-mir-{col // 3 + 1}-{col % 3 + 1}" for col in range(cols)],
    )


class Votes:
    """The least that a model may be: no get_params, and fit returns None. Scores tie often."""

    def __init__(self, mix=0.5, digits=1):
        self.mix, self.digits = mix, digits

    def fit(self, network):
        known = network.associations
        by_row, by_col = network.row_similarity @ known, known @ network.col_similarity
        self.scores_ = np.round(self.mix * by_row + (1 - self.mix) * by_col, self.digits)


class Spy(Votes):
    seen: ClassVar[list] = []

    def fit(self, network):
        self.seen.append(network)
        super().fit(network)


class Fixed:
    def __init__(self, scores):
        self.scores = scores

    def fit(self, network):
        self.scores_ = self.scores
        return self


def plain_scores(model, network, associations):
    """A fit on a network built from scratch."""
    model.fit(mirlink.Network(associations, network.row_similarity, network.col_similarity))
    return model.scores_


def labelled_scores(positives, candidates):
    return np.r_[np.ones(len(positives)), np.zeros(len(candidates))], np.r_[positives, candidates]

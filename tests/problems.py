"""Seeded matrices for the solver's tests and benchmarks."""

import numpy as np

KINDS = ("smooth", "repeated", "sparse", "noise", "asymmetric")


def similarity(kind, size, random):
    if kind == "noise":
        values = random.random((size, size))
        values = (values + values.T) / 2
    else:
        traits = random.standard_normal((size, 12)) / np.sqrt(np.arange(1, 13))
        if kind == "repeated":
            traits = traits[random.integers(0, max(1, size // 5), size)]
        values = np.exp(-((traits[:, None] - traits) ** 2).sum(axis=2) / 4)
    if kind == "sparse":
        values *= values > np.quantile(values, 0.9)
    if kind == "asymmetric":
        values = np.minimum(values + 0.05 * random.random((size, size)), 1)
    # Not all 1: isolated nodes would then tie, and a tie has no single answer.
    np.fill_diagonal(values, 1 if kind == "repeated" else random.uniform(0.8, 1, size))
    return values


def blocks(kind, rows, cols, seed=0):
    """Associations and the two similarities."""
    random = np.random.default_rng(seed)
    associations = (random.random((rows, cols)) < min(0.2, 4 / min(rows, cols))).astype(float)
    return associations, similarity(kind, rows, random), similarity(kind, cols, random)


def network_matrix(kind, rows, cols, seed=0):
    associations, row_similarity, col_similarity = blocks(kind, rows, cols, seed)
    return np.block([[row_similarity, associations], [associations.T, col_similarity]])


def with_spectrum(values, rows, cols=None, seed=0):
    """A matrix with these eigenvalues, symmetric, or given `cols` these singular values."""
    random = np.random.default_rng(seed)
    left = np.linalg.qr(random.standard_normal((rows, len(values)))).Q
    if cols is not None:
        return (left * values) @ np.linalg.qr(random.standard_normal((cols, len(values)))).Q.T
    matrix = (left * values) @ left.T
    return (matrix + matrix.T) / 2

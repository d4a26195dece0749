"""The methods' equations in plain NumPy, one full SVD a step. Imports nothing of mirlink's."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Completed:
    matrix: np.ndarray
    iterations: list
    history: list


def svt(matrix, thresholds):
    u, sigma, vt = np.linalg.svd(matrix, full_matrices=False)
    return (u * np.maximum(sigma - thresholds, 0)) @ vt


def gip(profiles):
    norms = (profiles**2).sum(axis=1)
    if not norms.any():
        return np.eye(len(profiles))
    return np.exp(-(norms[:, None] + norms - 2 * profiles @ profiles.T) / norms.mean())


def network_matrix(associations, rows, cols, fill_with_gip=False):
    if fill_with_gip:
        rows = np.where(rows == 0, gip(associations), rows)
        cols = np.where(cols == 0, gip(associations.T), cols)
    return np.block([[rows, associations], [associations.T, cols]])


def admm_round(target, mask, linear, weights, step, alpha, beta, max_iter, tolerances, shrink):
    z = y = target
    history = [1.0]
    for _ in range(max_iter):
        q = z + (y + alpha * mask * target + linear) / beta
        w = np.clip(q - alpha / (alpha + beta) * mask * q, 0, 1)
        previous, z = z, shrink(w - y / beta, weights / beta)
        y = y + step * (z - w)
        history.append(float(np.linalg.norm(z - previous) / (np.linalg.norm(previous) or 1)))
        before, change = history[-2:]
        if change <= tolerances[0] and abs(change - before) / max(1, before) <= tolerances[1]:
            break
    return w, history[1:]


def complete(
    matrix,
    mask=None,
    method="amcsmma",
    *,
    rank=1,
    rounds=None,
    alpha=1,
    beta=None,
    gamma=1,
    p=0.8,
    retarget=True,
    max_iter=300,
    tol1=2e-3,
    tol2=1e-5,
    shrink=svt,
):
    mask = matrix != 0 if mask is None else mask
    start = x = np.where(mask, matrix, 0)
    beta = beta or (2 if method == "tspn" else 10)
    histories = []
    for _ in range(rounds or (1 if method == "bnnr" else 3)):
        target, observed, linear, weights, step = x, mask, 0, 1, beta
        if method == "amcsmma":
            u, sigma, vt = np.linalg.svd(x, full_matrices=False)
            leading = np.flatnonzero(sigma[:rank])
            linear, step = u[:, leading] @ vt[leading], gamma * beta
            if retarget:
                observed = (x != 0) | (mask & (start == 0))
            else:
                target = start
        elif method == "tspn":
            with np.errstate(divide="ignore"):
                weights = p * np.linalg.svd(x, compute_uv=False) ** (p - 1)
            weights[:rank], step = 0, gamma
        x, history = admm_round(
            target, observed, linear, weights, step, alpha, beta, max_iter, (tol1, tol2), shrink
        )
        histories.append(history)
    return Completed(x, [len(history) for history in histories], histories)

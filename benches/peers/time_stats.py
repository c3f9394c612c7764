"""The Python side of `cargo bench --bench stats`.

Reads the name of one work a line, and answers with the milliseconds of each peer as JSON.
Each hand-vectorised peer is first checked against scipy. They assume untied, finite data.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

# OpenBLAS reads these when it loads: one thread, and the best kernel for this CPU.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats
from scipy.spatial import distance

Array = NDArray[Any]
Peers = dict[str, Callable[[], object]]
RNG = np.random.default_rng(0)


def memberships(size: int, total: int, resamples: int, dtype: str) -> Array:
    """Rows of zeros and ones that pick `size` of `total`; the first is the observed split."""
    keys = RNG.integers(0, 2**32, (resamples + 1, total), dtype=np.uint32)
    keys[0] = np.arange(total)
    cut = np.partition(keys, size, axis=1)[:, size, None]
    picked: Array = (keys < cut).astype(dtype)
    return picked


def max_t_scores(pooled: Array, dtype: str) -> Array:
    """The largest standardised sum of one half, which for equal halves rises with the largest t."""
    scores = ((pooled - pooled.mean(0)) / pooled.std(0)).astype(dtype)
    picked = memberships(len(pooled) // 2, len(pooled), 9999, dtype)
    sums = (part @ scores for part in np.split(picked, 50))
    return np.concatenate([np.abs(part, out=part).max(1) for part in sums])


def max_t_peers() -> Peers:
    pooled = RNG.normal(size=(100, 1000))
    t = np.abs(stats.ttest_ind(pooled[:50], pooled[50:]).statistic).max()
    assert np.isclose(max_t_scores(pooled, "f8")[0], 50 * t / np.sqrt(t * t + 98))
    return both_precisions(partial(max_t_scores, pooled))


def kernel_statistics(pooled: Array, gaussian: bool, dtype: str) -> Array:
    """The unbiased energy distance or MMD of two equal halves, and of 999 resamples."""
    points, half = pooled.astype(dtype), len(pooled) // 2
    norms = (points * points).sum(1)
    pairs = np.maximum(norms[:, None] + norms - 2 * (points @ points.T), 0)
    if gaussian:
        middle = pairs.size // 2
        pairs = np.exp(pairs / (-2 * np.partition(pairs.ravel(), middle)[middle]))
    else:
        pairs = -np.sqrt(pairs)
    np.fill_diagonal(pairs, 0)
    picked = memberships(half, 2 * half, 999, dtype)
    inside = np.einsum("ij,ij->i", picked @ pairs, picked)
    across = picked @ pairs.sum(1) - inside
    result: Array = (pairs.sum() - 2 * across) / (half * (half - 1)) - 2 * across / half**2
    return result


def kernel_peers(gaussian: bool) -> Peers:
    pooled = RNG.normal(size=(400, 50))
    x, y = pooled[:200], pooled[200:]
    energy = 2 * distance.cdist(x, y).mean() - distance.pdist(x).mean() - distance.pdist(y).mean()
    assert np.isclose(kernel_statistics(pooled, False, "f8")[0], energy)
    return both_precisions(partial(kernel_statistics, pooled, gaussian))


def both_precisions(work: Callable[[str], object]) -> Peers:
    return {"numpy f64": partial(work, "f8"), "numpy f32": partial(work, "f4")}


def js_matrix(shares: Array, dtype: str) -> Array:
    """The condensed matrix, from entropies. No share may be zero."""
    halves = (shares / 2).astype(dtype)
    own = np.einsum("ij,ij->i", halves, np.log2(2 * halves))
    mixed, logs, parts = np.empty_like(halves), np.empty_like(halves), []
    for run in range(1, len(halves)):
        np.add(halves[run - 1], halves[run:], out=mixed[run:])
        np.log2(mixed[run:], out=logs[run:])
        parts.append(own[run - 1] + own[run:] - np.einsum("ij,ij->i", mixed[run:], logs[run:]))
    result: Array = np.sqrt(np.concatenate(parts).clip(0))
    return result


def js_peers() -> Peers:
    shares = np.abs(RNG.normal(size=(1000, 60)))
    shares /= shares.sum(1, keepdims=True)
    library = partial(distance.pdist, shares, "jensenshannon")
    assert np.allclose(js_matrix(shares, "f8"), library() / np.sqrt(np.log(2)))
    return {"scipy": library} | both_precisions(partial(js_matrix, shares))


def from_x(x: Array, y: Array) -> Array:
    """For each row, whether each pooled value in rising order comes from x."""
    pooled, size = np.concatenate([x, y], axis=1), x.shape[1]
    if size < 10_000:
        return pooled.argsort(axis=1) < size
    # For long rows it is faster to sort the halves and let a stable sort merge them.
    pooled[:, :size].sort()
    pooled[:, size:].sort()
    return pooled.argsort(axis=1, kind="stable") < size


def ks_numpy(x: Array, y: Array) -> Array:
    size = x.shape[1]
    lead = np.abs(np.cumsum(2 * from_x(x, y).view(np.int8) - 1, axis=1, dtype=np.int32)).max(1)
    return np.asarray(special.kolmogorov(lead / np.sqrt(2 * size)))


def mw_numpy(x: Array, y: Array) -> Array:
    size = x.shape[1]
    u = from_x(x, y) @ np.arange(2.0 * size) - size * (size - 1) / 2
    z = (np.abs(u - size**2 / 2) - 0.5) / np.sqrt(size**2 * (2 * size + 1) / 12)
    return np.asarray(np.minimum(2 * special.ndtr(-z), 1))


def rank_peers(library: Any, by_hand: Callable[[Array, Array], Array], size: int) -> Peers:
    x, y = RNG.normal(size=(2, 1000 if size == 100 else 1, size))
    assert np.allclose(by_hand(x, y), library(x, y, axis=1).pvalue, atol=0.01)
    return {"scipy": partial(library, x, y, axis=1), "numpy f64": partial(by_hand, x, y)}


WORKS: dict[str, Callable[[], Peers]] = {
    "max-t": max_t_peers,
    "energy": partial(kernel_peers, False),
    "mmd": partial(kernel_peers, True),
    "js-matrix": js_peers,
    "ks-batch": partial(rank_peers, stats.ks_2samp, ks_numpy, 100),
    "ks-large": partial(rank_peers, stats.ks_2samp, ks_numpy, 10**6),
    "mw-batch": partial(rank_peers, stats.mannwhitneyu, mw_numpy, 100),
    "mw-large": partial(rank_peers, stats.mannwhitneyu, mw_numpy, 10**6),
}


@cache
def peers_of(name: str) -> Peers:
    return WORKS[name]()


def best_time(work: Callable[[], object]) -> float:
    """The best time of as many calls as fit in a fifth of a second, in milliseconds."""
    ticks = [time.perf_counter()]
    while ticks[-1] - ticks[0] < 0.2:
        work()
        ticks.append(time.perf_counter())
    return float(np.diff(ticks).min() * 1e3)


if __name__ == "__main__":
    for line in sys.stdin:
        times = [(peer, best_time(work)) for peer, work in peers_of(line.strip()).items()]
        print(json.dumps(times), flush=True)

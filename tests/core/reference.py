"""Writes reference.json: inputs, and what numpy and scipy make of them."""

import json
from pathlib import Path

import numpy as np
from scipy import ndimage, sparse, spatial, stats

rng = np.random.default_rng(1)


def over_steps(statistic, *tables):
    return np.mean([statistic(*rows) for rows in zip(*tables, strict=True)])


def rises(changes):
    return np.sum(changes * np.abs(changes)) / np.sum(changes**2)


def dependence(a, b):
    def levels(values):
        scores = stats.zscore(values)
        return [np.interp(scores, 0.7 * np.arange(-2, 3), hat) for hat in np.eye(5)]

    table = np.array(levels(a)) @ np.array(levels(b)).T
    return np.abs(table - stats.contingency.expected_freq(table)).sum() / (2 * len(a))


def lead(a, b):
    return np.sum(a[:-1] * b[1:] - b[:-1] * a[1:])


def moran(weights, values):
    offsets = values - values.mean()
    return len(values) / weights.sum() * (offsets @ weights @ offsets) / (offsets @ offsets)


def of_points(points, values, radius, box):
    tree = spatial.KDTree(points, boxsize=box)
    pairs = tree.query_pairs(radius, output_type="ndarray")
    weights = np.zeros((len(points), len(points)))
    weights[pairs[:, 0], pairs[:, 1]] = weights[pairs[:, 1], pairs[:, 0]] = 1
    is_high = values > 0
    _, labels = sparse.csgraph.connected_components(weights * np.equal.outer(is_high, is_high))
    return {
        "radius": radius,
        "is_wrapped": box is not None,
        "nearest": tree.query(points, k=2)[0][:, 1].round(10),
        "likeness": moran(weights, values),
        "clusters": np.sort(np.bincount(labels)),
    }


x = rng.exponential(size=(4, 30)).cumsum(axis=0).round(2)
y = (np.roll(x, 1, axis=0) + rng.normal(size=x.shape)).round(2)
y[2, :9] = y[1, :9]
ill = (x + rng.normal(size=x.shape) > 2).astype(int)
a = rng.exponential(size=100).round(2)
b = (np.roll(a, 1) + a + rng.normal(size=100)).round(2)
points = (rng.uniform(size=(40, 3)) * [10, 6, 4]).round(2)
values = (np.sin(points[:, 0]) + rng.normal(size=40)).round(2)
grid = rng.normal(size=(5, 8)).round(2)
cells = np.array([[place % 8, place // 8] for place in range(40)])

reference = {
    "x": x,
    "y": y,
    "ill": ill,
    "of_agents": {
        "share of agents with unchanged y": np.mean(np.diff(y, axis=0) == 0),
        "skew of x": over_steps(stats.skew, x),
        "kurtosis of x": over_steps(lambda row: stats.kurtosis(row, fisher=False), x),
        "each agent's change in y": np.abs(np.diff(y, axis=0)).mean(),
        "each agent's rises against falls in y": rises(np.diff(y, axis=0)),
        "correlation of x and y": over_steps(lambda p, q: stats.pearsonr(p, q)[0], x, y),
        "dependence of x and y": over_steps(dependence, x, y),
        "each agent's lead of x over y": lead(stats.zscore(x, 1), stats.zscore(y, 1)) / 90,
        "x, among ill": x[ill == 1].mean(),
        "spread of x, among ill": x[ill == 1].std(),
    },
    "series": [a, b],
    "of_series": {
        "skew of a over time": stats.skew(a),
        "kurtosis of a over time": stats.kurtosis(a, fisher=False),
        "rises against falls in a": rises(np.diff(a)),
        "largest jump in a": np.abs(np.diff(a)).max(),
        "correlation of a and b over time": stats.pearsonr(a, b)[0],
        "lead of a over b": lead(stats.zscore(a), stats.zscore(b)) / 100,
    },
    "points": np.column_stack([points, values]),
    "of_points": [
        of_points(points, values, radius, box) for radius in (1.7, 5) for box in (None, [10, 6, 4])
    ],
    "grid": grid.ravel(),
    "of_grid": [
        of_points(cells, grid.ravel(), radius, box)
        for radius in (1, 1.5, 3, 4)
        for box in (None, [8, 5])
    ],
    "patches": np.sort(np.bincount(ndimage.label(grid > 0)[0].ravel())[1:]),
}
lines = [
    f"{json.dumps(key)}:{json.dumps(value, default=np.ndarray.tolist, separators=(',', ':'))}"
    for key, value in reference.items()
]
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")

"""Writes agreement.json: scikit-learn's agreement scores. Run it in this folder."""
import json

import numpy as np
from sklearn import metrics

rng = np.random.default_rng(0)
cases = []
for n, k, missing in [(12, 6, 0), (40, 3, 0), (45, 4, 0.2)]:
    a = rng.integers(-1, k - 1, n)
    b = np.where(rng.random(n) < 0.6, 3 * a, rng.integers(0, 5, n))
    x = (rng.normal(size=(n, 3)) + a[:, None]).round(2)
    x[:, 1:][rng.random((n, 2)) < missing] = np.nan
    weights = rng.integers(0, 4, n)
    copies = np.repeat(np.arange(n), weights)
    for rows, given in [(np.arange(n), None), (copies, weights.tolist())]:
        distances = metrics.pairwise.nan_euclidean_distances(x[rows])
        cases.append({
            "A": a.tolist(), "B": b.tolist(), "Weights": given,
            "X": [None if np.isnan(v) else v for v in x.ravel()],
            "ARI": metrics.adjusted_rand_score(a[rows], b[rows]),
            "NMI": metrics.normalized_mutual_info_score(a[rows], b[rows]),
            "Silhouette": metrics.silhouette_score(distances, a[rows], metric="precomputed"),
        })
with open("agreement.json", "w") as file:
    file.write("[" + ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases) + "]\n")

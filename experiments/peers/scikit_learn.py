"""scikit-learn as a method of an experiment, at its own defaults.

usage: python scikit_learn.py em|vb|bic DATA OUT K SEED

em fits K components, vb prunes from K, and bic chooses among 1 to K.
"""

import csv
import json
import sys
import time

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture


def fit(
    method: str, x: NDArray[np.float64], k: int, seed: int
) -> GaussianMixture | BayesianGaussianMixture:
    if method == "em":
        return GaussianMixture(k, random_state=seed).fit(x)
    if method == "vb":
        return BayesianGaussianMixture(n_components=k, random_state=seed).fit(x)
    if method == "bic":
        fits = [fit("em", x, size, seed) for size in range(1, min(k, len(x)) + 1)]
        return min(fits, key=lambda model: model.bic(x))
    sys.exit(f"unknown method {method!r}: choose from em, vb, bic")


def main(method: str, data: str, out: str, k: str, seed: str) -> None:
    print(f"version: scikit-learn {sklearn.__version__}")
    print(f"version: numpy {np.__version__}")
    with open(data, encoding="utf-8", newline="") as file:
        x = np.array(list(csv.reader(file))[1:], dtype=np.float64)
    began = time.perf_counter()
    model = fit(method, x, int(k), int(seed))
    print(f"seconds: {time.perf_counter() - began:.6f}")
    parameters = {
        "covariance": "full",
        "weights": model.weights_.tolist(),
        "means": model.means_.tolist(),
        "covariances": model.covariances_.tolist(),
    }
    with open(out, "w", encoding="utf-8") as file:
        json.dump(parameters, file)


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    main(*sys.argv[1:])

"""Answer the benchmark's requests with scikit-learn and pandas.

A request is a line of words: a task and its arguments. The answer is a line of numbers, of
which the first is the time in seconds. Nothing is timed but the peer's own work.
"""

import sys
import warnings
from time import perf_counter

import numpy as np
import pandas as pd
import sklearn
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from threadpoolctl import threadpool_info


def timed(work):
    start = perf_counter()
    value = work()
    return perf_counter() - start, value


def given_mixture(structure, means_file, covariances_file):
    """Return the mixture with equal weights and these means and covariances."""
    means, covariances = np.load(means_file), np.load(covariances_file)
    k, d = means.shape
    if structure in ("full", "tied"):
        precisions = np.linalg.inv(covariances.reshape(k, d, d))
        precisions = (precisions + precisions.transpose(0, 2, 1)) / 2
        roots = np.linalg.inv(np.linalg.cholesky(covariances.reshape(k, d, d))).transpose(0, 2, 1).copy()
    else:
        precisions = 1 / covariances
        roots = np.sqrt(precisions)
    part = {"tied": np.s_[0], "spherical": np.s_[:, 0]}.get(structure, np.s_[:])
    model = GaussianMixture(k, covariance_type=structure, reg_covar=0, tol=0, means_init=means,
                            weights_init=np.full(k, 1 / k), precisions_init=precisions[part])
    model.weights_, model.means_, model.precisions_cholesky_ = model.weights_init, means, roots[part]
    return model


def iterate(model, x, iterations):
    """Fit, and return the time of an iteration after the first, and the last E-step's sum."""
    starts, sums, e_step = [], [], model._e_step

    def clocked(*args, **kwargs):
        starts.append(perf_counter())
        mean, log_resp = e_step(*args, **kwargs)
        sums.append(mean * len(x))
        return mean, log_resp

    model._e_step, model.max_iter = clocked, int(iterations)
    model.fit(x)  # it ends with one more E-step
    return (starts[-1] - starts[1]) / (len(starts) - 2), sums[-1]


def em(data, structure, means, covariances, iterations):
    return iterate(given_mixture(structure, means, covariances), np.load(data), iterations)


def variational(data, structure, means, covariances, iterations):
    start = given_mixture(structure, means, covariances)
    model = BayesianGaussianMixture(n_components=start.n_components, covariance_type=structure, tol=0)
    model._initialize_parameters = lambda x, *_, **__: model._initialize(x, start.predict_proba(x))
    return iterate(model, np.load(data), iterations)


def score(data, structure, means, covariances):
    """Time the faster of labelling and scoring, and sum the log densities."""
    x, model = np.load(data), given_mixture(structure, means, covariances)
    labelling, _ = timed(lambda: model.predict(x))
    scoring, densities = timed(lambda: model.score_samples(x))
    return min(labelling, scoring), densities.sum()


def default_fit(text, components):
    """Read and fit, and count the components that get a row."""
    model = BayesianGaussianMixture(n_components=int(components), random_state=0)
    seconds, labels = timed(lambda: model.fit_predict(pd.read_csv(text).to_numpy()))
    return seconds, len(np.unique(labels))


def table_fit(text: str, components: str) -> tuple[float, ...]:
    """Return the time to fit a table that may have gaps and text, the time to read it, and the labels."""
    reading, table = timed(lambda: pd.read_csv(text))
    filled = table.fillna(table.median(numeric_only=True))
    x = pd.get_dummies(filled, drop_first=True, dtype=float).to_numpy(float)
    structure = "full" if x.shape[1] < 200 else "diag"
    model = BayesianGaussianMixture(n_components=int(components), covariance_type=structure, random_state=0)
    fitting, labels = timed(lambda: model.fit_predict(x))
    return fitting, reading, *labels


def wide_fit(data: str) -> tuple[float]:
    """Reduce to 50 principal components, and fit those."""
    x, model = np.load(data), BayesianGaussianMixture(n_components=20, random_state=0)
    return (timed(lambda: model.fit(PCA(50, random_state=0).fit_transform(x)))[0],)


def lloyd(data, means, iterations):
    x, centres = np.load(data), np.load(means)
    model = KMeans(len(centres), init=centres, n_init=1, max_iter=int(iterations), tol=0)
    return timed(lambda: model.fit(x))[0], model.inertia_, model.n_iter_


def default_kmeans(data, k):
    x, model = np.load(data), KMeans(int(k), random_state=0)
    return timed(lambda: model.fit(x))[0], model.inertia_


def read_csv(text, truth, precision):
    """Read, and give the share of values that are not the nearest float64."""
    seconds, frame = timed(lambda: pd.read_csv(text, float_precision=precision))
    return seconds, np.mean(frame.to_numpy() != np.load(truth))


def headroom(model, floor):
    """Return the least variance in any direction, as a multiple of the floor."""
    c = model.covariances_
    if model.covariance_type in ("full", "tied"):
        return np.linalg.eigvalsh(c / np.sqrt(np.outer(floor, floor))).min()
    return (c.reshape(model.n_components, -1) / floor).min()


def ten_starts(data, floor_file, margin, structure, k):
    """Return the best log-likelihood of those of ten tight fits that stay clear of the floor."""
    x, floor, sound = np.load(data), np.load(floor_file)[0], []
    start = perf_counter()
    for seed in range(10):
        model = GaussianMixture(int(k), covariance_type=structure, tol=1e-8, max_iter=2000,
                                reg_covar=0, random_state=seed)
        try:
            model.fit(x)
        except ValueError:  # a covariance became singular
            continue
        if headroom(model, floor) >= float(margin):
            sound.append(model.score(x) * len(x))
    return perf_counter() - start, max(sound, default=np.nan)


def main():
    warnings.simplefilter("ignore")
    tasks = {f.__name__: f for f in (em, variational, score, default_fit, table_fit, wide_fit, lloyd,
                                     default_kmeans, read_csv, ten_starts)}
    blas = next(p for p in threadpool_info() if p["user_api"] == "blas")
    print(f"scikit-learn {sklearn.__version__}, pandas {pd.__version__}, NumPy {np.__version__}, "
          f"{blas['internal_api']} {blas['version']} for {blas.get('architecture')}", flush=True)
    for line in sys.stdin:
        task, *args = line.split()
        print(*(float(v) for v in tasks[task](*args)), flush=True)


if __name__ == "__main__":
    main()

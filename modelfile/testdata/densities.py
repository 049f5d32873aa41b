"""Scores the files in format1/ from the formulas in docs/model-file.md.

    python densities.py > densities.json
"""
import json
from pathlib import Path

import numpy as np
from scipy import stats

ROWS = [[3.6, 79], [2.0, 50], [3.0, 68], [9.0, 20]]


def matrix(m):
    return np.diag(m) if np.ndim(m) == 1 else np.array(m)


def gaussians(model):
    total = sum(w * stats.multivariate_normal(m, matrix(c)).pdf(ROWS)
                for w, m, c in zip(model["weights"], model["means"], model["covariances"]))
    if noise := model.get("noise"):
        total += noise["weight"] / np.prod(np.subtract(noise["max"], noise["min"]))
    return total


def student(mean, mean_precision, dof, scale):
    """The predictive of a Normal-Wishart with a full scale."""
    dof -= len(mean) - 1
    return stats.multivariate_t(mean, (1 + 1 / mean_precision) / dof * np.array(scale), dof).pdf(ROWS)


def variational(model):
    q, prior, tied = model["posterior"], model["prior"], model["covariance"] == "tied"
    total = sum(w * student(q["mean"][k], q["mean_precision"][k], q["dof"][0 if tied else k], q["scale"][0 if tied else k])
                for k, w in enumerate(q["expected_weights"]))
    dof, scale = (q["dof"][0], q["scale"][0]) if tied else (prior["dof"], prior["scale"])
    return total + q["unused_weight"] * student(prior["mean"], prior["mean_precision"], dof, scale)


def sampled(model):
    """For diagonal covariances, whose columns are independent."""
    p = model["posterior"]["predictive"]
    return sum(w * stats.t(dof, mean, np.sqrt(scale)).pdf(ROWS).prod(axis=1)
               for w, mean, dof, scale in zip(p["weights"], p["mean"], p["dof"], p["scale"]))


densities = {}
for path in sorted((Path(__file__).parent / "format1").glob("*.json")):
    density = {"vb": variational, "dpmm": variational, "gibbs": sampled}.get(path.stem, gaussians)
    densities[path.stem] = np.log(density(json.loads(path.read_text()))).tolist()
print(json.dumps({"rows": ROWS, "densities": densities}))

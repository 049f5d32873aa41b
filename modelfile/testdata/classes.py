"""Applies the classifiers in format1/classifiers/ by the description in docs/classifier.md.

    python classes.py > classes.json
"""
import json
from pathlib import Path

import numpy as np
from scipy import stats

ROWS = [[5.0, 3.2, 1.9, 0.5], [6.1, 2.8, 4.9, 1.6], [9.0, 2.0, 4.0, 2.0]]


def student(x, mean, scale, dof):
    if np.ndim(scale) == 1:
        return stats.t(dof, mean, np.sqrt(scale)).pdf(x).prod(axis=1)
    return stats.multivariate_t(mean, scale, dof).pdf(x)


def density(x, p):
    return sum(w * student(x, *rest) for w, *rest in zip(p["weights"], p["mean"], p["scale"], p["dof"]))


probabilities = {}
for path in sorted((Path(__file__).parent / "format1" / "classifiers").glob("*.json")):
    model = json.loads(path.read_text())
    x = np.array(ROWS)[:, model["used"]]
    joint = np.array([c["prior"] * density(x, c["predictive"]) for c in model["classes"]])
    probabilities[path.stem] = (joint / joint.sum(axis=0)).T.tolist()
print(json.dumps({"rows": ROWS, "probabilities": probabilities}))

"""Writes em.json: scikit-learn's EM on iris from a given start. Run it in this folder."""
import json
import warnings

import numpy as np
from sklearn.mixture import GaussianMixture

warnings.simplefilter("ignore")  # a fixed number of iterations counts as not converged
x = np.loadtxt("../../testdata/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
eye = np.eye(4)
identities = {"full": [eye] * 3, "tied": eye, "diag": np.ones((3, 4)), "spherical": np.ones(3)}
expand = {"full": list, "tied": lambda c: [c] * 3, "diag": list, "spherical": lambda c: np.outer(c, np.ones(4))}
cases = []
for structure, identity in identities.items():
    for iterations, ridge in [(1, 0), (7, 0.01), (100, 0)]:
        m = GaussianMixture(
            3, covariance_type=structure, tol=0, max_iter=iterations, reg_covar=ridge,
            weights_init=[0.2, 0.3, 0.5], means_init=x[[0, 50, 100]], precisions_init=np.array(identity),
        ).fit(x)
        cases.append({
            "Structure": structure, "Iterations": iterations, "Ridge": ridge,
            "Weights": m.weights_.tolist(), "Means": m.means_.ravel().tolist(),
            "Covariances": np.ravel(expand[structure](m.covariances_)).tolist(),
            "LogLikelihood": m.score(x) * len(x), "AIC": m.aic(x), "BIC": m.bic(x),
        })
with open("em.json", "w") as file:
    file.write("[" + ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases) + "]\n")

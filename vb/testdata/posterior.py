"""Writes posterior.json: scikit-learn's variational fits of iris. Run it in this folder."""
import json
import warnings

import numpy as np
from sklearn.mixture import BayesianGaussianMixture


class FromLabels(BayesianGaussianMixture):
    """Starts with an M-step from four clusters: the species, less every seventh row."""

    def _initialize_parameters(self, X, *args, **kwargs):
        rows = np.arange(len(X))
        self._initialize(X, np.eye(4)[np.where(rows % 7 == 0, 3, rows // 50)])


warnings.simplefilter("ignore")  # a fixed number of iterations counts as not converged
x = np.loadtxt("../../testdata/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
given = {"Concentration": 0.6, "Mean": [5, 3, 4, 1], "MeanPrecision": 0.05, "Dof": 5.5,
         "Scale": (0.4 * np.eye(4) + 0.1).ravel().tolist()}
cases = []
for method, kind in [("vb", "dirichlet_distribution"), ("dpmm", "dirichlet_process")]:
    # Without a prior, the two libraries' defaults differ only in the process's concentration.
    for iterations, prior in [(3, given), (200, given), (200, {"Concentration": 1} if method == "dpmm" else {})]:
        m = FromLabels(
            n_components=4, tol=0, max_iter=iterations, reg_covar=0, weight_concentration_prior_type=kind,
            weight_concentration_prior=prior.get("Concentration"), mean_prior=prior.get("Mean"),
            mean_precision_prior=prior.get("MeanPrecision"), degrees_of_freedom_prior=prior.get("Dof"),
            covariance_prior=np.reshape(prior["Scale"], (4, 4)) if "Scale" in prior else None,
        ).fit(x)
        cases.append({
            "Method": method, "MSteps": iterations + 1, "Prior": prior,
            "Weights": m.weights_.tolist(), "Means": m.means_.ravel().tolist(),
            "Covariances": m.covariances_.ravel().tolist(),
            "MeanPrecisions": m.mean_precision_.tolist(), "Dofs": m.degrees_of_freedom_.tolist(),
        })
with open("posterior.json", "w") as file:
    file.write("[" + ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases) + "]\n")

"""Print the log-likelihood of scikit-learn's factor analysis of the wine data, for ranks 1 to 3.

Run it from the root of the repository. The values are in TestOneComponentIsFactorAnalysis.
"""

import pandas as pd
from sklearn.decomposition import FactorAnalysis

x = pd.read_csv("testdata/wine.csv").iloc[:, :13].to_numpy()
for rank in (1, 2, 3):
    model = FactorAnalysis(rank, tol=1e-10, max_iter=100_000, svd_method="lapack", noise_variance_init=x.var(0)).fit(x)
    print(rank, model.score(x) * len(x))

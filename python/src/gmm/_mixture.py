"""The estimator."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _command, _files
from ._files import Floats

Labels = NDArray[np.int64]


class Mixture(DensityMixin, BaseEstimator):
    """A mixture model, fitted by ``gmm fit``. A parameter that is None has the command's default.

    An array is fitted whole. A data frame is read as a file would be: identifiers and stray text
    are left out, with a warning. NaN is a missing value.

    Parameters
    ----------
    n_components : int, optional
        At most so many where the method finds their number, and otherwise exactly so many.
    method : {"auto", "vb", "dpmm", "mle", "map", "cem", "kmeans", "gibbs"}, optional
    covariance_type : str, optional
        "full", "tied", "diag", "spherical", "low-rank", or a code of mclust such as "VEV".
    categorical : sequence of str or int, optional
        The columns to fit as categories, by name or by index from 0.
    n_init, max_iter : int, optional
    tol : float, optional
    random_state : int or numpy.random.RandomState, optional
        A fit is repeatable also without it.
    n_jobs : int, optional
        How many cores to use; all by default. It never changes a result.
    options : mapping, optional
        Any other flags of ``gmm fit``, such as ``{"family": "t"}``, or ``{"weights": "n"}`` for
        a column of row weights.

    Attributes
    ----------
    n_components_ : int
        The number K of clusters.
    columns_ : list of str
        The d columns that were fitted. Those of an array are x1, x2 and so on.
    weights_ : ndarray of shape (K,)
    means_ : ndarray of shape (K, d)
    covariances_ : ndarray of shape (K, d, d), or (K, d) if they are diagonal
    converged_ : bool
    n_iter_ : int
    lower_bound_ : float
        The ELBO per row or, for a method that has none, the log-likelihood per row.
    summary_ : str
        What the command prints.
    model_ : dict
        The model file.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        method: str | None = None,
        covariance_type: str | None = None,
        categorical: Sequence[str | int] | None = None,
        n_init: int | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.covariance_type = covariance_type
        self.categorical = categorical
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Mixture:
        """Fit the model to the rows of X. The argument y is ignored."""
        as_frame = _files.is_frame(X)
        rows = self._validate(X, as_frame, reset=True)
        names = _files.column_names(rows) if as_frame else [f"x{j + 1}" for j in range(rows.shape[1])]
        with TemporaryDirectory(prefix="gmm-") as name:
            model = Path(name, "model.json")
            data = _files.write(Path(name), rows)
            self.summary_ = _command.run("fit", *data, *self._fit_flags(names), "--output", model)
            self._set_model(model.read_text(encoding="utf-8"))
        self._names, self._as_frame = names, as_frame
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Labels:
        """Fit the model, and return the cluster of each row."""
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Labels:
        """Return the most probable cluster of each row, from 0. Noise is -1."""
        return self._predict(X, lambda name: name == "cluster", dtype=np.int64)[:, 0]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's probability of each cluster. A noise component comes last."""
        return self._predict(X, lambda name: name.startswith("responsibility_"), "--responsibilities")

    def score_samples(self, X: ArrayLike) -> Floats:
        """Return the log density of each row."""
        return self._predict(X, lambda name: name == "log_density")[:, 0]

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Return the mean log density of the rows."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1) -> tuple[NDArray[Any], Labels]:
        """Draw rows of ``columns_``, and return them with their clusters.

        If some column has words for levels, the rows are an array of objects.
        """
        check_is_fitted(self)
        options = {"rows": n_samples, "seed": _seed(self.random_state), "threads": self._threads(), "cluster": True}
        with TemporaryDirectory(prefix="gmm-") as name:
            answer = Path(name, "sample.csv")
            _command.run("sample", self._write_model(name), *_command.flags(options), "--output", answer)
            try:
                table = _files.read(answer, lambda _: True)
            except ValueError:
                table = np.column_stack([_typed(column) for column in _files.read(answer, lambda _: True, object).T])
        d = len(self.columns_)
        return table[:, :d], table[:, d].astype(np.int64)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all, for ``gmm plot`` and the other commands."""
        check_is_fitted(self)
        with TemporaryDirectory(prefix=".gmm-", dir=Path(path).parent) as name:
            self._write_model(name).replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Mixture:
        """Read a model file. Its rows are then given as frames, or as arrays of ``columns_``."""
        mixture = cls()
        mixture.summary_ = _command.run("show", os.path.abspath(path))
        mixture._set_model(Path(path).read_text(encoding="utf-8-sig"))
        mixture._names, mixture._as_frame = mixture.columns_, True
        return mixture

    def _fit_flags(self, names: list[str]) -> list[str]:
        categorical = None
        if self.categorical is not None:
            listed = [self.categorical] if isinstance(self.categorical, str) else self.categorical
            categorical = [column if isinstance(column, str) else names[column] for column in listed] or None
        own = {
            "components": self.n_components,
            "method": self.method,
            "covariance": self.covariance_type,
            "categorical": categorical,
            "restarts": self.n_init,
            "max_iter": self.max_iter,
            "tol": self.tol,
            "seed": None if self.random_state is None else _seed(self.random_state),
            "threads": self._threads(),
        }
        others = {name.replace("-", "_"): value for name, value in (self.options or {}).items()}
        for name in others:
            if own.get(name) is not None or name == "output":
                raise _command.Error(f"options has {name!r}, which the estimator sets itself")
        return _command.flags(own | others)

    def _threads(self) -> int | None:
        if self.n_jobs is None or self.n_jobs >= 0:
            return self.n_jobs
        return max((os.cpu_count() or 1) + 1 + self.n_jobs, 1)  # as joblib counts

    def _set_model(self, text: str) -> None:
        self._model_text, model = text, json.loads(text)
        self.model_: dict[str, Any] = model
        self.weights_, self.means_ = np.array(model["weights"], float), np.array(model["means"], float)
        self.covariances_ = np.array(model["covariances"], float)
        self.n_components_, d = self.means_.shape
        self.columns_: list[str] = model.get("columns") or [f"x{j + 1}" for j in range(d)]
        self.converged_, self.n_iter_ = model.get("converged", False), model.get("iterations", 0)
        self.lower_bound_ = model.get("elbo", model.get("log_likelihood", np.nan)) / model.get("total_weight", 1)

    def _write_model(self, folder: str) -> Path:
        path = Path(folder, "model.json")
        path.write_text(self._model_text, encoding="utf-8")
        return path

    def _validate(self, X: ArrayLike, as_frame: bool, reset: bool) -> Any:
        """Check X as scikit-learn does. A frame stays one; the command checks its values."""
        if not reset and not hasattr(self, "n_features_in_"):  # a loaded model, whose columns the command finds
            return X if as_frame else check_array(X, dtype=np.float64, ensure_all_finite="allow-nan")
        if as_frame:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        least = 2 if reset else 1
        return validate_data(
            self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=least
        )

    def _predict(
        self, X: ArrayLike, wanted: Callable[[str], bool], *flags: str, dtype: type = np.float64
    ) -> NDArray[Any]:
        check_is_fitted(self)
        as_frame = self._as_frame and _files.is_frame(X)
        rows = self._validate(X, as_frame, reset=False)
        if not as_frame and self.columns_ != self._names and set(self.columns_) <= set(self._names):
            places = {name: j for j, name in enumerate(self._names)}
            rows = rows[:, [places[name] for name in self.columns_]]
        with TemporaryDirectory(prefix="gmm-") as name:
            answer = Path(name, "answer.csv")
            options = {"threads": self._threads()}
            data = _files.write(Path(name), rows)
            _command.run("predict", self._write_model(name), *data, *flags, *_command.flags(options), "-o", answer)
            return _files.read(answer, wanted, dtype)


def _seed(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, numbers.Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _typed(column: NDArray[Any]) -> NDArray[Any]:
    """Return a column of text as floats, if it holds them."""
    try:
        return column.astype(float).astype(object)
    except ValueError:
        return column

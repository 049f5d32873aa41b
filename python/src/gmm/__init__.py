"""Gaussian mixtures as a scikit-learn estimator. The gmm command does all the mathematics."""

from ._command import Error, FitWarning
from ._mixture import Mixture

__all__ = ["Error", "FitWarning", "Mixture"]

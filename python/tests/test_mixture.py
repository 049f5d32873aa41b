import pickle
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import gmm
from gmm import _command, _files

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def blobs():
    rng = np.random.default_rng(1)
    labels = rng.integers(3, size=300)
    return np.array([[0, 0], [9, 0], [0, 9]])[labels] + rng.normal(size=(300, 2)), labels


@pytest.fixture(params=["parquet", "csv"])
def either_format(request, monkeypatch):
    if request.param == "csv":
        monkeypatch.setattr(_files, "_has_arrow", lambda: False)


@parametrize_with_checks([gmm.Mixture()])
@pytest.mark.filterwarnings("ignore::gmm.FitWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_scikit_learns_check_of_column_names():
    check_dataframe_column_names_consistency("Mixture", gmm.Mixture())


@pytest.mark.usefixtures("either_format")
def test_em_agrees_with_scikit_learn(blobs):
    X, _ = blobs
    ours = gmm.Mixture(3, method="mle").fit(X)
    theirs = GaussianMixture(3, reg_covar=0, tol=1e-10, means_init=ours.means_, random_state=0).fit(X)
    for name in ["weights_", "means_", "covariances_", "lower_bound_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6)
    for name in ["predict", "predict_proba", "score_samples", "score"]:
        assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=1e-5)
    assert ours.converged_


def test_pipeline_and_grid_search(blobs):
    X, labels = blobs
    pipeline = make_pipeline(StandardScaler(), gmm.Mixture())
    assert adjusted_rand_score(labels, pipeline.fit_predict(X)) == 1
    search = GridSearchCV(gmm.Mixture(method="mle"), {"n_components": np.arange(1, 4)}, cv=2).fit(X)
    assert search.best_params_ == {"n_components": 3}


def test_pickles_and_model_files_keep_every_bit(blobs, tmp_path):
    frame = pd.DataFrame(blobs[0], columns=["Größe, cm", 'a "b"'])
    mixture = gmm.Mixture().fit(frame)
    mixture.save(tmp_path / "model.json")
    loaded, want = gmm.Mixture.load(tmp_path / "model.json"), mixture.score_samples(frame)
    assert_array_equal(pickle.loads(pickle.dumps(mixture)).score_samples(frame), want)
    assert_array_equal(loaded.score_samples(frame.iloc[:, ::-1]), want)
    assert_array_equal(loaded.score_samples(blobs[0]), want)
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


@pytest.mark.usefixtures("either_format")
def test_a_frame_is_read_as_a_file_is(blobs):
    X, labels = blobs
    X[5], X[7, 1] = np.nan, np.nan
    frame = pd.DataFrame({"ID": np.arange(300) // 2, "a": X[:, 0], "kind": labels.astype(str), "b": X[:, 1]})
    frame["kind"], frame.index = "k" + frame["kind"], frame.index[::-1]
    with pytest.warns(gmm.FitWarning) as caught:
        mixture = gmm.Mixture().fit(frame)
    assert [re.search(r'"(\w+)"', str(w.message))[1] for w in caught if "left out" in str(w.message)] == ["ID", "kind"]
    plain = gmm.Mixture().fit(X)
    assert mixture.columns_ == ["a", "b"]
    assert_array_equal(mixture.means_, plain.means_)
    assert_array_equal(mixture.predict_proba(frame), plain.predict_proba(X))


def test_a_column_of_weights_counts_rows(blobs):
    X, labels = blobs
    frame = pd.DataFrame({"a": X[:, 0], "n": 1 + labels, "b": X[:, 1]})
    repeated = gmm.Mixture(3, method="mle").fit(X.repeat(1 + labels, axis=0))
    for rows, column in [(frame, "n"), (frame.to_numpy(), "x2")]:
        weighted = gmm.Mixture(3, method="mle", options={"weights": column}).fit(rows)
        assert_allclose(weighted.score_samples(rows), repeated.score_samples(X), atol=1e-6)


def test_a_frame_that_is_not_of_pandas(blobs):
    X, _ = blobs
    table = pa.table({"a": X[:, 0], "b": X[:, 1]})
    assert_array_equal(gmm.Mixture().fit(table).score_samples(table), gmm.Mixture().fit(X).score_samples(X))


def test_samples_follow_the_model(blobs):
    mixture = gmm.Mixture(random_state=3).fit(blobs[0])
    X, labels = mixture.sample(6000)
    assert_allclose([X[labels == k].mean(axis=0) for k in range(3)], mixture.means_, atol=0.1)
    assert_array_equal(mixture.sample(6000)[0], X)


def test_errors_and_warnings_are_pythons(blobs):
    X, _ = blobs
    with pytest.raises(gmm.Error, match=r"^[^\n]*magic[^\n]*$"):
        gmm.Mixture(method="magic").fit(X)
    with pytest.raises(gmm.Error, match=r'^X: row 1, column 2 \("b"\): \+Inf'):
        gmm.Mixture().fit(pd.DataFrame({"a": [1.0, 2], "b": [np.inf, 1]}))
    with pytest.raises(gmm.Error, match="sets itself"):
        gmm.Mixture(3, options={"components": 2}).fit(X)
    with pytest.warns(ConvergenceWarning):
        assert not gmm.Mixture(6, method="mle", max_iter=2).fit(X).converged_
    with pytest.warns(gmm.FitWarning, match="x3"):
        gmm.Mixture().fit(np.column_stack([X, np.ones(len(X))]))


def test_other_flags_pass_through(blobs):
    X = np.vstack([blobs[0], [[60, -70], [-50, 80]]])
    mixture = gmm.Mixture(3, method="mle", n_jobs=-1, options={"noise": True, "without": ["acceleration"]}).fit(X)
    assert_array_equal(mixture.predict(X[-2:]), [-1, -1])
    assert mixture.predict_proba(X).shape == (302, 4)


def blocks(language):
    pages = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
    return [code for page in pages for code in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "testdata", tmp_path / "testdata")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(_command._program()).parent), prepend=":")


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("code", blocks("python"))
def test_the_python_in_the_docs_runs(code):
    exec(code, {})


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
@pytest.mark.usefixtures("readers_folder")
def test_the_recipe_for_r():
    (recipe,) = blocks("r")
    check = "stopifnot(nrow(rows) == 272, mean((rows$eruptions < 3) == rows$cluster) > 0.97)"
    Path("recipe.R").write_text(recipe + check)
    subprocess.run(["Rscript", "recipe.R"], check=True)


@pytest.mark.usefixtures("either_format")
def test_categories(blobs):
    X, labels = blobs
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.array(["u, v", "ü", "w"])[labels]})
    mixture = gmm.Mixture(categorical=["kind"], random_state=1).fit(frame)
    assert mixture.columns_ == ["a", "b", "kind"]
    only_kind = frame.assign(a=np.nan, b=np.nan)
    assert adjusted_rand_score(labels, mixture.predict(only_kind)) == 1
    with pytest.warns(gmm.FitWarning, match="no level"):
        mixture.predict(frame.assign(kind="new"))
    rows, _ = mixture.sample(200)
    assert set(rows[:, 2]) == {"u, v", "ü", "w"}
    assert rows[:, 0].astype(float).max() > 8


def test_categories_of_an_array(blobs):
    X, labels = blobs
    X = np.column_stack([X, 10 * labels])
    mixture = gmm.Mixture(categorical=[2], random_state=1).fit(X)
    assert adjusted_rand_score(labels, mixture.predict(X * [np.nan, np.nan, 1])) == 1
    assert set(mixture.sample(200)[0][:, 2]) == {0, 10, 20}


def test_a_cluster_of_several_components():
    rng = np.random.default_rng(2)
    angle = rng.uniform(0, 2 * np.pi, 1200)
    ring = 10 * np.column_stack([np.cos(angle), np.sin(angle)]) + 0.4 * rng.normal(size=(1200, 2))
    X = np.vstack([ring, rng.normal(size=(300, 2))])
    mixture = gmm.Mixture(options={"clusters": 2}).fit(X)
    assert mixture.covariances_.shape == (2, 2, 2)
    assert_array_equal(mixture.predict_proba(X).argmax(axis=1), np.arange(1500) >= 1200)
    assert_array_equal(np.unique(mixture.sample(100)[1]), [0, 1])

"""What a study measures: one error for every method, any scorer, and classes."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from studying import TABLE, noise, studied

from semgp import bench
from semgp.bench import _report
from semgp.bench._study import read_study
from support import ROOT, make_data

SERIAL = {"backend": bench.Local(1), "progress": False}
HEAD = 'datasets = [{ file = "rows.csv" }]\nsplits = { kind = "kfold", folds = 3 }\n'
SMALL = "population_size = 100, generations = 3"
TRIMMED = """
import numpy as np
def trimmed(semantics, target):
    assert len(target) == 40, "these are not the training rows"
    return np.sort(np.abs(semantics - target))[:, :20].mean(axis=1)
"""


def method(estimator, params=SMALL, **keys):
    lines = [f'{key} = "{value}"' for key, value in ({"estimator": estimator} | keys).items()]
    return "\n".join(["[[methods]]", *lines, f"params = {{ {params} }}", ""]).replace(
        'estimator = "None"\n', ""
    )


def write(text, y=None):
    X, numbers = make_data(60)
    pd.DataFrame(X, columns=list("abc")).assign(y=numbers if y is None else y(numbers)).to_csv(
        "rows.csv", index=False
    )
    Path("study.toml").write_text(HEAD + text)
    return "study.toml"


def run(text, y=None):
    assert bench.run(write(text, y), "out", **SERIAL).failures == []
    return bench.results("out")


@pytest.fixture
def table(scratch, monkeypatch):
    """One of the report's, without the time that its figures take."""
    monkeypatch.setattr(_report, "_images", lambda *_: [])
    return lambda name, metric=None: pd.read_csv(
        bench.report("out", metric).with_name(f"{name}.csv")
    )


def grades(y):
    return np.array(["low", "mid", "top"])[np.digitize(y, np.quantile(y, [0.5, 0.8]))]


def test_every_curve_ends_on_its_runs_rmse_whatever_it_minimised(scratch):
    Path("own.py").write_text(TRIMMED)
    runs = run(
        method("GSGPRegressor", name="trimmed", fitness="own.py:trimmed")
        + method(None, preset="gsgp-cpp")
        + method("GSGPRegressor")
        + method(
            "SLIMGSGPRegressor",
            SMALL + ', variant = "+sig2", metric = "mae", linear_scaling = true',
        )
        + method("RVMRegressor", SMALL + ', metric = "mae"')
        + method("BoostedGSGPRegressor", 'generations = 9, loss = "gamma"')
        + method(
            "BoostedGSGPRegressor", 'generations = 9, loss = "quantile", quantile = 0.9', name="q"
        ),
        y=lambda y: y - y.min() + 1,
    )
    for each in runs.itertuples():
        ends = [each.arrays[name][-1] for name in ("train_error", "eval_error")]
        assert ends == pytest.approx([each.train_rmse, each.test_rmse]), each.method
    assert runs["params"][0]["fitness"] == "own.py:trimmed"


def test_a_report_changes_its_metric_without_a_rerun(table):
    runs = run(
        'metric = "r2"\n' + method("sklearn.dummy.DummyRegressor", "") + method("KNNRegressor", "")
    )
    outputs = [(each["test_target"], each["test_predictions"]) for each in runs["arrays"][3:]]
    for name, oracle in (
        (None, metrics.r2_score),
        ("neg_mean_absolute_error", metrics.mean_absolute_error),
        ("rmse", metrics.root_mean_squared_error),
    ):
        assert table("errors", name)["test"][1] == pytest.approx(
            np.median([oracle(*each) for each in outputs])
        )
        assert table("paired", name)["losses"][0] == 3
        latex = Path("out/report/comparison.tex").read_text()
        assert re.search(r"rows & [^&]+ & \\textbf\{[\d.]+\} ", latex)
    with pytest.raises(ValueError, match="neither"):
        bench.report("out", "mape")


def test_without_predictions_only_the_studys_metric_and_rmse_are_known(table):
    runs = run('metric = "r2"\nkeep_predictions = false\n' + method("KNNRegressor", ""))
    assert (
        runs["arrays"][0] == {} and table("errors", "rmse")["test"][0] == runs["test_rmse"].median()
    )
    with pytest.raises(ValueError, match="kept no predictions"):
        table("errors", "neg_mean_absolute_error")


def test_classifiers_are_studied_on_stratified_splits(table):
    runs = run(
        method("BoostedGSGPClassifier", "generations = 9")
        + method("sklearn.dummy.DummyClassifier", ""),
        grades,
    )
    for each in runs["arrays"]:
        assert np.bincount(each["test_target"]).tolist() == [10, 6, 4]
    assert table("errors")["test"][1] == 0.5 and table("paired")["wins"][0] == 3
    losses = [each["eval_error"][-1] for each in runs["arrays"][:3]]
    assert table("errors", "neg_log_loss")["test"][0] == pytest.approx(np.median(losses))
    assert table("errors", "roc_auc_ovr")["test"][1] == 0.5


@pytest.mark.parametrize(
    ("text", "y", "message"),
    [
        (method("BoostedGSGPClassifier", "") + method("KNNRegressor", ""), grades, "is not"),
        (method("BoostedGSGPClassifier", ""), lambda y: y == y.max(), "has one row"),
        (method("BoostedGSGPClassifier", ""), None, "60 values in 60 rows"),
        ('metric = "f1"\n' + method("BoostedGSGPClassifier", ""), grades, "cannot score 3 classes"),
        ('metric = "accuracy"\n' + method("KNNRegressor", ""), None, "cannot score a regressor"),
        ('metric = "roc_auc"\n' + method("KNNRegressor", ""), None, "cannot score a regressor"),
        (method("BoostedGSGPRegressor", 'early_stopping = "eval_set"'), None, "on the test rows"),
        (
            method("GSGPRegressor", fitness="own.py:trimmed"),
            lambda y: 1 * (y > y.mean()),
            "two values",
        ),
    ],
)
def test_a_study_that_would_mislead_is_refused(scratch, text, y, message):
    Path("own.py").write_text(TRIMMED)
    with pytest.raises(ValueError, match=message):
        run(text, y)


@pytest.mark.parametrize(
    ("metric", "estimator"),
    [("r2", "KNNRegressor"), ("roc_auc", "sklearn.linear_model.LogisticRegression")],
)
def test_a_metric_without_a_value_on_one_test_row_is_refused_before_any_run(
    scratch, metric, estimator
):
    table = noise(12).assign(y=[0, 1] * 6)
    text = f'metric = "{metric}"\n{TABLE}splits = {{ kind = "kfold", folds = %d }}\n'
    text += f'[[methods]]\nestimator = "{estimator}"\n'
    with pytest.raises(ValueError, match="has a value on none of the splits"):
        studied(text % 12, table)
    assert not list(Path().rglob("*.npz"))
    assert np.isfinite(studied(text % 6, table)["test_score"]).all()


def test_a_class_of_two_rows_is_enough(scratch):
    assert (
        len(
            run(
                method("BoostedGSGPClassifier", "generations = 2"),
                lambda y: 1 * (y >= np.sort(y)[-2]),
            )
        )
        == 3
    )


def test_a_fitness_on_two_values_runs_once_the_metric_is_named(scratch):
    Path("own.py").write_text(TRIMMED)
    text = 'metric = "rmse"\n' + method("GSGPRegressor", fitness="own.py:trimmed")
    assert len(run(text, lambda y: 1 * (y > y.mean()))) == 3


@pytest.mark.parametrize(
    "entry",
    [
        method("GSGPRegressor", SMALL + ", selection.radius = 2", selection="hooks.py:cellular"),
        method(
            "GSGPRegressor", SMALL + ", operator.depth = 2", operator="hooks.py:MultiGenerational"
        ),
        method("GSGPRegressor", "population_size = 4, generations = 2", init="hooks.py:Edda"),
        method("SLIMGSGPRegressor", SMALL + ', variant = "+sig2"', operator="hooks.py:swap_blocks"),
        method("GSGPRegressor", survival="hooks.py:nsga2"),
        method("hooks.py:LogisticGSGP", "generations = 3"),
    ],
    ids=lambda entry: re.search(r"hooks.py:(\w+)", entry)[1],
)
def test_the_gallery_works_from_a_study_and_can_be_cloned_and_fitted_twice(scratch, entry):
    page = (ROOT / "docs/hooks.md").read_text()
    code = ast.parse("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    code.body = [
        node for node in code.body if not isinstance(node, ast.Assign | ast.Assert | ast.Expr)
    ]
    Path("hooks.py").write_text(ast.unparse(code))
    labels = (lambda y: 1 * (y > y.mean())) if "Logistic" in entry else (lambda y: y)
    assert np.isfinite(run(entry, labels)["test_score"]).all()

    X, y = make_data(50)
    model = read_study("study.toml").methods[0].build("rows", 0)
    first, *others = (
        each.fit(X, labels(y)).predict(X).tolist() for each in (model, model, clone(model))
    )
    assert others == [first, first]

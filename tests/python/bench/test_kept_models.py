"""Each run keeps its model."""

from pathlib import Path

import pytest
from studying import TABLE, method, noise, reported, studied

import semgp

pytestmark = pytest.mark.usefixtures("scratch")
HEAD = TABLE + 'splits = { kind = "kfold", folds = 3 }\n'
GP = method("GPRegressor", "params = { population_size = 20, generations = 2, max_depth = 2 }")


def test_a_kept_model_predicts_as_its_run_did_and_the_median_one_is_printed():
    table = noise().eval("y = a + b * b")
    runs = studied(HEAD + GP + method("KNNRegressor"), table)
    for run in runs.itertuples():
        rows = table.iloc[[abs(table["y"] - y).argmin() for y in run.arrays["test_target"]], :2]
        predicted = semgp.load(run.model).predict(rows.to_numpy())
        assert predicted == pytest.approx(run.arrays["test_predictions"])
    [printed] = reported("formulas").itertuples()
    median = runs[:3].sort_values("test_rmse").iloc[1]
    assert (printed.test, printed.formula_nodes) == pytest.approx(
        median[["test_rmse", "size"]].tolist()
    )
    inputs = table[["a", "b"]]
    predicted = semgp.load(median["model"]).predict(inputs.to_numpy())
    assert inputs.eval(printed.formula.lstrip("'")).tolist() == pytest.approx(predicted, abs=0.01)


def test_latex_sets_a_formula_as_mathematics_and_its_names_as_text():
    table = noise().eval("y = 3 * a / (1 + b)").rename(columns={"a": "cost_$", "b": "θ"})
    studied(HEAD + method("LawRegressor", 'name = "λ_1"'), table)
    reported("formulas")
    row = Path("out/report/formulas.tex").read_text().splitlines()[7]
    _, name, _, _, formula = row.removesuffix(r" \\").split(" & ")
    assert name == r"\ensuremath{\lambda}\_1" and formula[0] == formula[-1] == "$"
    assert all(part in formula for part in (r"\frac", r"\theta", r"{\text{cost} \_ \$}"))
    assert "[" not in formula  # which is for indicators


SUBCLASSES = """
import semgp

class Renamed(semgp.GPRegressor):
    pass

class Shifted(semgp.GPRegressor):
    def predict(self, X):
        return super().predict(X) + 9
"""


def test_a_subclass_that_predicts_otherwise_is_scored_so_and_keeps_no_model_or_test_curve():
    Path("own.py").write_text(SUBCLASSES)
    methods = (GP.replace("GPRegressor", f"own.py:{name}") for name in ("Renamed", "Shifted"))
    runs = studied(HEAD + "".join(methods))
    assert runs["model"].notna().tolist() == [True] * 3 + [False] * 3
    assert ["eval_error" in arrays for arrays in runs["arrays"]] == [True] * 3 + [False] * 3
    assert (runs[["train_rmse", "test_rmse"]][3:] > 8).all(axis=None)
    assert set(runs["versions"][0]) == {"semgp", "kernels", "python", "numpy", "sklearn"}


def test_a_kept_classifier_predicts_the_tables_labels():
    table = noise().assign(y=["yes", "no"] * 30)
    runs = studied(HEAD + method("BoostedGSGPClassifier", "params.generations = 2"), table)
    assert list(semgp.load(runs["model"][0]).classes_) == ["no", "yes"]


@pytest.mark.parametrize(
    "text",
    [
        "keep_models = false\n" + HEAD + GP,
        "max_model_mb = 0.0001\n" + HEAD + GP,
        HEAD + GP + "standardise = true",
        HEAD + method("sklearn.linear_model.Ridge"),
    ],
)
def test_some_models_are_not_kept(text, scratch):
    assert studied(text)["model"].isna().all() and not list(scratch.rglob("*.semgp"))

"""What trees may hold, and the precision that they are run in."""

import numpy as np
import pytest
import sympy

import semgp
from support import bytes_of, make_data, rmse, small


def test_gp_finds_the_sine_of_a_product():
    X, _ = make_data(100, 2)
    y = np.sin(X[:, 0] * X[:, 1])
    model = semgp.GPRegressor(functions=("add", "mul", "sin"), scale=False, random_state=0)
    assert model.fit(X, y).predict(3 * X) == pytest.approx(np.sin(9 * X[:, 0] * X[:, 1]))


GAUSS = "gauss(a) = exp(-a**2)"


def test_gp_finds_a_function_of_ones_own_as_one_node():
    X, _ = make_data(100, 2)
    model = semgp.GPRegressor(functions=("mul", GAUSS), scale=False, generations=10, random_state=0)
    model.set_params(max_depth=2, depth_limit=2).fit(X, np.exp(-((X[:, 0] * X[:, 1]) ** 2)))
    assert model.predict(X / 3) == pytest.approx(np.exp(-((X[:, 0] * X[:, 1] / 9) ** 2)))


@pytest.mark.parametrize("name", ["gsgp", "gp", "slim-published"])
def test_models_with_functions_of_ones_own_resume_save_and_export(name, data, scratch):
    X, y = data
    own = {"functions": ["add", GAUSS, "mix(a, b, c) = a * tanh(b) - c / 2"], "max_depth": 2}
    model = small(name, generations=3, n_jobs=1, **own).fit(X, y)
    for generations in (1, 3):
        resumed = small(name, generations=generations, n_jobs=2, **own).fit(X, y, checkpoint="run")
    assert bytes_of(resumed) == bytes_of(model)
    model.save("model")
    loaded = semgp.load("model")
    assert list(loaded.functions) == own["functions"]
    assert np.array_equal(loaded.predict(X), model.predict(X))
    exec(loaded.to_code("numpy"), exported := {})
    assert exported["predict"](X) == pytest.approx(model.semantics_)
    formula = sympy.lambdify(sympy.symbols("x:3"), loaded.to_sympy())
    assert formula(*X.T) == pytest.approx(model.semantics_)


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("f(a) = erf(a)", "'erf' is no function"),
        ("f(a) = a + b", "'b' is none of its arguments"),
        ("f(a, b) = sin(a)", "does not use argument 2"),
        ("f(a) = sin(a, a)", "argument"),
        ("f(a) = a", "does nothing"),
        ("f = 2", "must begin like"),
        ("f(a, b, c, d, e) = a + b + c + d + e", "one to four"),
        ("f(a) = ", ""),
        ("= a", ""),
        ("f(a) = a**1e300", ""),
        ("f(a) = " + "+".join("a" * 60), "over 100 nodes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_function_is_refused_with_its_cause(definition, cause, data):
    with pytest.raises(ValueError, match=f"functions cannot take .*{cause}"):
        small("gp", functions=["add", definition]).fit(*data)


def test_a_function_that_swells_its_trees_is_refused_only_at_depth(data):
    swelling = {"functions": ["f(a) = a * a + a * a + a"], "init": "full", "generations": 1}
    small("gsgp", max_depth=3, **swelling).fit(*data)
    with pytest.raises(ValueError, match="lower max_depth"):
        small("gsgp", max_depth=10, **swelling).fit(*data)


@pytest.mark.parametrize("name", ["gsgp", "gp"])
def test_single_precision_reports_the_model_in_double_on_any_threads(name):
    X, y = make_data(5000)
    model = small(name, precision="single", n_jobs=1).fit(X, y)
    assert np.array_equal(model.semantics_, model.predict(X))
    assert model.history_["train_error"][-1] == pytest.approx(rmse(y, model.semantics_), rel=1e-12)
    assert bytes_of(small(name, precision="single", n_jobs=3).fit(X, y)) == bytes_of(model)


def test_single_precision_refuses_what_it_cannot_hold(data):
    X, y = data
    with pytest.raises(ValueError, match="cannot hold y"):
        small("gsgp", precision="single").fit(X, y + 1e9)
    with pytest.raises(ValueError, match="cannot hold column 1"):
        small("gsgp", precision="single", scale=False).fit(X * [1, 1e20, 1], y)


def test_an_unknown_name_among_functions_is_told_of_formulas(data):
    with pytest.raises(ValueError, match=r"'square'\] or a formula such as .gauss\(a\) = "):
        small("gp", functions=["add", "gauss"]).fit(*data)

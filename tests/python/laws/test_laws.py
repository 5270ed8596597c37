import numpy as np
import pandas as pd
import pytest
import sympy

import semgp
from semgp import _export, srbench
from support import bytes_of, compiled, exported, make_data


def table_of(text, rows=200, low=1, high=3):
    formula = sympy.sympify(text)
    symbols = sorted(formula.free_symbols, key=str)
    cells = np.random.RandomState(0).uniform(low, high, (rows, len(symbols)))
    return pd.DataFrame(cells, columns=map(str, symbols)), sympy.lambdify(symbols, formula)(
        *cells.T
    )


def fitted(X, y, **params):
    return semgp.LawRegressor(random_state=0, **params).fit(X, y)


@pytest.mark.parametrize(
    "text",
    [
        "G*m1*m2/r**2",
        "2*pi*sqrt(L/g)",
        "V/R",
        "(a + b)/(c + d)",
        "m*v**2/2",
        "exp(-x**2/2)/sqrt(2*pi)",
        "p*r**g",
        "a*log(b/c)",
        "asin(x/(4*n))",
        "u*tanh(a*b/c)",
        "k*atan(x/y)",
        "k*Abs(x - y)",
    ],
)
def test_a_law_reads_as_it_was_written_and_leaves_the_library_alike(text, tmp_path):
    X, y = table_of(text)
    # A seed may end on a longer spelling of the same law, so this takes the median length.
    fits = [semgp.LawRegressor(random_state=seed).fit(X, y) for seed in range(3)]
    model = sorted(fits, key=lambda each: each.formula_size_)[1]
    formula = model.to_sympy()
    assert model.exact_ and str(formula) == text and model.n_generations_ < 12
    assert sum(1 for _ in sympy.preorder_traversal(formula)) == model.formula_size_
    assert sympy.simplify(sympy.sympify(srbench.model(model, X)) - sympy.sympify(text)) == 0
    rows, expected = X.to_numpy().copy(order="C")[:9], pytest.approx(y[:9], rel=1e-12)
    library = compiled(model, tmp_path)
    assert [library.semgp_predict(row.ctypes) for row in rows] == expected
    for language in ("python", "numpy"):
        assert exported(model, language)["predict"](rows) == expected
    slope = sympy.lambdify(list(X), sympy.sympify(text).diff(X.columns[0]))(*rows.T)
    assert model.predict_gradient(X[:9])[:, 0] == pytest.approx(slope)
    _gap_test, body = _export.to_spreadsheet(model._model).split(",NA(),")
    assert "IF(" not in body


def test_real_exponents_are_found_even_in_noise():
    X, y = table_of("a**0.8 * b**0.37", high=9)
    noisy = y * (1 + 0.01 * np.random.RandomState(1).normal(size=len(y)))
    for target, tolerance in ((y, 1e-9), (noisy, 0.01)):
        models = [
            semgp.LawRegressor(generations=3, random_state=seed).fit(X, target) for seed in range(5)
        ]
        found = [model.to_sympy().as_powers_dict() for model in models]
        powers = [[float(each[sympy.Symbol(name)]) for name in X] for each in found]
        assert np.median(powers, axis=0) == pytest.approx([0.8, 0.37], abs=tolerance)
        assert all(model.exact_ == (target is y) for model in models)


def test_keplers_third_law_from_the_eight_planets():
    # NASA's Planetary Fact Sheet, in millions of kilometres and in days.
    distance = pd.DataFrame({"a": [57.9, 108.2, 149.6, 228.0, 778.5, 1432.0, 2867.0, 4515.0]})
    period = [88.0, 224.7, 365.2, 687.0, 4331, 10747, 30589, 59800]
    factor, power = fitted(distance, period).to_sympy().as_coeff_Mul()
    assert str(power) == "a**(3/2)" and float(factor) == pytest.approx(
        365.25 / 149.6**1.5, rel=0.005
    )


@pytest.mark.parametrize("flaw", ["four digits", "single", "30 rows", "idle inputs", "decades"])
def test_worse_data_gives_the_same_law(flaw):
    X, y = table_of("a*b/(a + c)", 30 if flaw == "30 rows" else 300)
    random = np.random.RandomState(1)
    if flaw == "four digits":
        X, y = X.map("{:.4g}".format).astype(float), np.char.mod("%.4g", y).astype(float)
    if flaw == "single":
        X, y = X.astype("float32"), y.astype("float32")
    if flaw == "idle inputs":
        X = X.join(pd.DataFrame(random.uniform(1, 3, (300, 10))).add_prefix("z"))
    if flaw == "decades":
        X = 10 ** (X * [2, 5, 2] + [20, -30, 20])
        y = X.eval("a*b/(a + c)")
    model = fitted(X, y)
    assert model.exact_ and sympy.simplify(model.to_sympy() - sympy.sympify("a*b/(a + c)")) == 0


def test_outside_its_domain_a_law_gives_nan_and_a_warning(cli, tmp_path):
    X, y = table_of("sqrt(a - b/4)/c")
    X.assign(y=y).to_csv("t.csv", index=False)
    assert (
        "exact to the precision"
        in cli("fit", "t.csv", "--method", "law", "--seed", 0, "-o", "m")[1]
    )
    model, rows = semgp.load("m"), pd.DataFrame([[-1.0, 1, 1], [2, 4, 1]], columns=X.columns)
    with pytest.warns(UserWarning, match="1 of 2 rows lie outside the formula's domain"):
        assert model.predict(rows) == pytest.approx([np.nan, 1], nan_ok=True)
    assert np.isnan(exported(model)["predict_row"]([-1, 1, 1])) and model.exact_
    rows.to_csv("new.csv", index=False)
    assert "outside the formula's domain" in cli("predict", "m", "new.csv")[2]
    assert "sqrt(a - b/4)/c" in cli("show", "m")[1]


def test_a_true_pole_in_a_gap_between_the_rows_is_found_even_in_noise():
    random = np.random.RandomState(0)
    x = random.choice([-1, 1], 200) * random.uniform(0.2, 1, 200)
    assert str(fitted(x[:, None] + 2, 1 / x).to_sympy()) in (
        "1/(x0 - 2)",
        "-1/(2 - x0)",
        "-1/(2*(1 - x0/2))",
    )
    model = fitted(x[:, None] + 2, 1 / x + random.normal(0, 0.05, 200), generations=4)
    assert not model.exact_ and model.predict([[1.9], [2.1]]) == pytest.approx([-10, 10], rel=0.02)


def test_limits_weights_threads_and_the_front():
    X, y = make_data(200)
    y[0], weights = 1e6, np.r_[1e-20, np.ones(199)]
    model = semgp.LawRegressor(
        max_nodes=12, functions=["cos"], generations=3, random_state=0, n_jobs=1
    )
    whole = bytes_of(model.fit(X, y, weights))
    assert model.score(X[1:], y[1:]) > 0.99 and model.formula_size_ <= 12
    assert {type(each) for each in model.to_sympy().atoms(sympy.Function)} <= {sympy.cos}
    front = model.front_table().query("kind != 'larger'")
    nodes, errors = list(front["nodes"]), front["train_error"]
    assert nodes[0] == 1 and list(errors) == sorted(errors, reverse=True)
    assert model.pick(nodes[-1] - 1).formula_size_ == nodes[-2]
    assert bytes_of(model.set_params(n_jobs=3).fit(X, y, weights)) == whole


@pytest.mark.parametrize("jump", [0.2, 1])
def test_no_faint_power_stands_for_a_jump_at_zero(jump):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.uniform(1, 3, (100, 2))
        X[:50, 0] = 0
        y = X[:, 1] ** 2 * (1 + jump * (X[:, 0] > 0)) + rng.normal(0, 0.05, 100)
        assert fitted(X, y, generations=1, max_nodes=12).score(X, y) > 0.9


@pytest.mark.parametrize("text", ["2*x**0.3*z", "z*x/(x + 2)", "z*x**2 + 1"])
def test_a_law_may_have_its_limit_at_zero(text):
    X, _ = table_of(text)
    X.loc[:20, "x"] = 0
    y = X.eval(text)
    assert fitted(X, y).predict(X) == pytest.approx(y.to_numpy(), abs=1e-6)

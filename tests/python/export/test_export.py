"""Models that leave the library predict as they did inside it."""

import ctypes
import re

import numpy as np
import pandas as pd
import pytest
import sympy

import semgp
from semgp import _export, srbench
from support import NAMES, as_exported, compiled, exported, make_data, small

COLUMNS = ["N", "E", "lambda", "x1", "x10", "a b", "a_b", "Jitter(%)", "*/ x", '"""\n\\ é??/']
MODELS = {
    **{name: small(name, generations=4) for name in NAMES[:5]},
    "dispersed": small("gsgp", generations=3, dispersion=1, crossover="euclidean", tree_pool=5),
    "dividing": small("gp", functions=["sub", "div", "mul"], generations=6, scale=False),
    "scaled-dividing": small("gsgp", functions=["div", "add"], generations=2),
    "nolog": semgp.preset("vanneschi2020-gsgp-nolog", generations=3, max_depth=3, random_state=0),
    "multiplying": small("slim-published", variant="*abs", inflate_rate=0.9),
    "every-function": small(
        "gsgp",
        functions=["add", "mul", "sin", "cos", "exp", "log", "sqrt", "square", "tanh", "abs"],
        generations=3,
        max_depth=3,
    ),
    "counting": small("boosted", generations=2, loss="poisson"),
    "rich-slim": small("slim", max_nodes=150, size_penalty=0),
}


@pytest.fixture(scope="module", params=MODELS)
def case(request):
    """A model, new rows with zero denominators among them, and a check of their predictions."""
    X, y = make_data(80, len(COLUMNS))
    model = MODELS[request.param].fit(pd.DataFrame(X, columns=COLUMNS), y)
    rows = np.vstack([make_data(5, len(COLUMNS), seed=1)[0], np.zeros(10), np.ones(10)])
    expected = model.predict(pd.DataFrame(rows, columns=COLUMNS))
    return model, rows, as_exported(model, expected, y.std(), abs=1e-9 * y.std(), rel=1e-12)


def evaluate(formula, rows):
    symbols = [sympy.Symbol(name) for name in COLUMNS]
    values = (dict(zip(symbols, map(sympy.Float, row), strict=True)) for row in rows)
    return [float(formula.xreplace(each)) for each in values]


def test_sympy(case):
    model, rows, expected = case
    formula = model.to_sympy()
    assert sum(1 for _ in sympy.preorder_traversal(formula)) == model.formula_size_
    assert {symbol.name for symbol in formula.free_symbols} == set(model.used_features_)
    assert evaluate(formula, rows) == expected


def test_lambdified_sympy(case):
    model, rows, expected = case
    function = sympy.lambdify([sympy.Symbol(name) for name in COLUMNS], model.to_sympy())
    with np.errstate(all="ignore"):
        assert function(*rows.T) == expected


def test_text_reads_back(case):
    model, rows, expected = case
    assert evaluate(sympy.sympify(srbench.model(model)), rows) == expected


@pytest.mark.parametrize("language", ["python", "numpy"])
def test_python(case, language):
    model, rows, expected = case
    module = exported(model, language)
    assert module["FEATURES"] == COLUMNS
    assert module["predict"](rows) == expected


def test_c(case, tmp_path):
    model, rows, expected = case
    library = compiled(model, tmp_path)
    names = (ctypes.c_char_p * len(COLUMNS)).in_dll(library, "semgp_features")
    assert [name.decode() for name in names] == COLUMNS
    assert [library.semgp_predict(row.ctypes) for row in rows] == expected


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("mass of fuel", r"\text{mass of fuel}"),
        ("θ", r"\theta"),
        ("m²", r"{\text{m} {}^2}"),
        ("Δt (µs)", r"{\Delta \text{t (} \mu \text{s)}}"),
        ("m_1%", r"{\text{m} \_ \text{1} \%}"),
        (r"\input{x}", r"{\backslash \text{input} \{ \text{x} \}}"),
    ],
)
def test_latex_keeps_names_as_text_that_pdflatex_and_mathjax_both_take(name, latex, data):
    X = pd.DataFrame({name: data[0][:, 0]})
    assert latex in _export.to_latex(small("slim").fit(X, 2 * X[name])._model, 3)


def test_a_long_run_has_a_size_and_only_a_shared_form(data, tmp_path):
    X, y = data
    model = small("gsgp", generations=1000, crossover_rate=0.7, mutation_rate=0.3).fit(X, y)
    assert model.formula_size_ == 10**18
    with pytest.raises(ValueError, match=r"shared form .*to_code"):
        model.to_sympy()
    rows = np.ascontiguousarray(X[:37] + 1)
    expected = pytest.approx(model.predict(rows), rel=1e-10)
    assert exported(model)["predict"](rows) == expected
    assert exported(model, "numpy")["predict"](rows) == expected
    batch = np.empty(37)
    library = compiled(model, tmp_path, name="drag")
    library.drag_predict_batch(rows.ctypes, ctypes.c_size_t(37), batch.ctypes)
    assert batch == expected and not hasattr(library, "semgp_predict")


def test_a_shown_formula_is_the_model_even_of_years(cli):
    years = pd.DataFrame({"the year": np.linspace(1990, 2020, 60)})
    y = (years["the year"] - 2003) ** 2 / 50
    model = semgp.SLIMRegressor(max_nodes=20, generations=37, random_state=0).fit(years, y)
    model.save("m")
    text = re.search("spread: (.*)", cli("show", "m")[1])[1].replace("[the year]", "t")
    values = sympy.lambdify("t", sympy.sympify(text))(years["the year"].to_numpy())
    assert values == pytest.approx(model.predict(years), abs=2e-3 * y.std())


def test_a_long_spreadsheet_formula_has_few_nested_brackets():
    model = small("slim", max_nodes=600, size_penalty=0, generations=180).fit(*make_data(400))
    steps = [(letter == "(") - (letter == ")") for letter in _export.to_spreadsheet(model._model)]
    assert model.formula_size_ > 300 and np.cumsum(steps).max() < 20


def test_an_unknown_language_is_refused(data):
    with pytest.raises(ValueError, match="fortran"):
        small("gp").fit(*data).to_code("fortran")

"""The user's own guesses at a law."""

import numpy as np
import pandas as pd
import pytest
from measured import decay, distance, guessed, law, noise
from scipy.optimize import curve_fit

import semgp

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("bars", [None, np.linspace(0.6, 2, 15)])
def test_a_guess_gets_the_constants_and_errors_of_scipy_without_a_start(cooling, bars):
    t, y = cooling
    model = law(y, {"guesses": ["A*exp(-k*`t (s)`) + T0", "a + b*`t (s)`^2"]}, bars, **{"t (s)": t})
    table = model.front_table()
    guesses = table[table["kind"] == "guess"]
    assert list(guesses["guess"]) == model.guesses and model.noise == "auto"
    assert guesses["description_length"].is_monotonic_increasing
    values, covariance = curve_fit(
        decay, t, y, [60, 1e-3, 20], bars, absolute_sigma=bars is not None
    )
    found = model.pick(row=guesses.index[0]).constants_
    assert list(found.index) == ["A", "k", "T0"] and list(found["value"]) == pytest.approx(
        values, 1e-6
    )
    errors = np.sqrt(np.diag(covariance))
    assert list(found["standard_error"]) == pytest.approx(errors, 1e-3)
    assert sorted(model.constants_["standard_error"]) == pytest.approx(sorted(errors), 0.01)


def test_a_constant_may_stand_twice_in_a_guess():
    x = np.linspace(300, 400, 40)
    y = 7 / 5 * np.exp(-(((x - 362) / 5) ** 2) / 2) + 1e-3 * noise(40)
    model = law(y, {"guesses": ["a/s*exp(-((x - m)/s)**2/2)"], "generations": 0}, x=x)
    assert list(model.pick(row=1).constants_["value"]) == pytest.approx([7, 5, 362], 0.01)


def test_a_lone_constant_is_a_guess():
    y = 7 + noise(30)
    found = guessed("c", y, {"noise": "absolute"}, t=np.arange(30.0)).constants_.loc["c"]
    assert list(found) == pytest.approx([y.mean(), y.std(ddof=1) / np.sqrt(30)])


def test_a_guess_that_wins_keeps_its_names_and_its_form():
    s = np.repeat([1.0, 2, 4, 8, 16, 32], 4)
    y = 10.4 * s / (5.3 + s) + 0.3 * noise(24)
    model = law(y, {"guesses": ["a*s + b", "top*s/(half + s)"], "generations": 2}, s=s)
    assert model.constants_["value"].to_dict() == pytest.approx({"top": 10.4, "half": 5.3}, 0.15)
    assert "*s/(s + " in str(model.to_sympy())
    assert law(y, {"guesses": ["a*s + b"]}, s=s).constants_.index[0] == "c1"


@pytest.mark.parametrize(
    ("form", "curve"),
    [
        ("a*exp(-b*exp(-c*t))", lambda t: 10 * np.exp(-5 * np.exp(-0.4 * t))),
        ("a*max(t - b, 0) + c", lambda t: 2 * np.maximum(t - 7.3, 0) + 1),
        ("a*logistic(b*log(1 + t) - c)", lambda t: 4 / (1 + np.exp(6 - 3 * np.log1p(t)))),
    ],
)
def test_a_guess_beyond_the_grammar_can_win(form, curve):
    t = np.linspace(0, 20, 30)
    model = law(curve(t) + 0.01 * noise(30), {"guesses": [form], "generations": 1}, t=t)
    assert set(model.constants_.index) == set("abc") and distance(model, curve(t), t=t) < 0.01


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("a*sin(w*t + p) + c", [2, 2.7, -2.4, 1]),
        ("a*cos(2*pi*(t - s)/T) + c", [2, (2.4 + np.pi / 2) / 2.7 - 2 * np.pi / 2.7, 2.327, 1]),
        ("c*(1 + m*sin(w*t + p))", [1, 2, 2.7, -2.4]),
    ],
)
def test_a_wave_comes_in_its_usual_range_and_not_as_an_alias(form, expected):
    t = np.arange(60.0)
    model = guessed(form, 2 * np.sin(2.7 * t - 2.4) + 1 + 0.02 * noise(60), t=t)
    assert list(model.constants_["value"]) == pytest.approx(expected, abs=0.03)


def test_uneven_rows_resolve_a_wave_faster_than_their_mean_step():
    t = np.sort(np.random.RandomState(1).uniform(0, 40, 40))
    model = guessed("a*sin(w*t)", 2 * np.sin(3.6 * t) + 0.02 * noise(40), t=t)
    assert list(model.constants_["value"]) == pytest.approx([2, 3.6], abs=0.02)


@pytest.mark.parametrize(
    ("slip", "query", "meant"),
    [("a*e^(b*V)", r"mean exp\(", "a*V^e"), ("a*T/v", "mean the column 'V'", "a*T/(V + v)")],
)
def test_a_constant_that_may_be_a_slip_is_queried(slip, query, meant):
    T, V = np.random.RandomState(0).uniform(1, 3, (2, 11))
    with pytest.warns(UserWarning, match=query):
        guessed(slip, T / V + 0.01 * noise(11), T=T, V=V)
    guessed(meant, T / V + 0.01 * noise(11), T=T, V=V)


@pytest.mark.parametrize(
    ("guess", "cause"),
    [
        ("a*gamma(t)", "no function 'gamma'"),
        ("exp(a, t)", "no function 'exp' of 2 arguments"),
        ("max(" * 20 + "t" + ", a)" * 20, "too long"),
        ("a*T + b", "names no column; the first is 't'"),
        ("2*T", "names no column"),
        ("a*(t + b", "ends too soon"),
        ("2t", "'2t' is no number"),
        ("a t", "malformed at 't'"),
        ("y = a*t", "only its right side"),
        ("a*t, b", "comma"),
        ("", "ends too soon"),
        ("a*tanh(t)", "`functions` leaves out"),
        ("a*same", "'same' holds no numbers that vary"),
        ("(" * 99 + "t" + ")" * 99, "nested too deep"),
        ("+".join(f"c{k}*t" for k in range(12)), "need at least 13 rows, and there are 12"),
        ("+".join(f"c{k}*t" for k in range(25)), "25 constants, and the limit is 24"),
    ],
)
def test_a_guess_that_cannot_be_a_law_is_refused_by_name(guess, cause):
    t = np.linspace(-1, 1, 12)
    with pytest.raises(ValueError) as refusal:
        law(t, {"guesses": ["a*t + 1e-3", guess], "functions": ["exp", "sin"]}, t=t, same=0 * t)
    assert f"the guess '{guess[:200]}'" in str(refusal.value) and cause in str(refusal.value)


def test_a_guess_without_a_value_is_reported(cooling):
    with pytest.warns(UserWarning, match="give the guess 'a.log.-t.' a value"):
        law(cooling[1], {"guesses": ["a*log(-t)"], "generations": 1}, t=cooling[0])


def test_the_command_line_has_them(cli, cooling):
    pd.DataFrame({"t": cooling[0], "T": cooling[1], "bar": 1.0}).to_csv("t.csv", index=False)
    fit = ("fit", "t.csv", "--method", "law", "--seed", 0, "--generations", 0, "--sigma", "bar")
    status, output, _ = cli(
        *fit, "--guess", "a*exp(-k*t) + c", "--size-penalty", 2, "--pick", 1, "-o", "m"
    )
    assert status == 0 and "winner" in output and "under given noise" in output
    assert "  k = 0.001" in cli("show", "m")[1] and semgp.load("m").n_features_in_ == 1
    assert "--guess does not apply to boosted" in cli("fit", "t.csv", "--guess", "a*t")[2]


@pytest.mark.parametrize(("kind", "width"), [("counts", 0.1), ("absolute", 0.1), ("auto", 5)])
def test_a_line_is_found_in_a_long_spectrum_however_few_rows_it_has(kind, width):
    t = np.linspace(0, 100, 2000)
    y = np.random.default_rng(0).poisson(30 * np.exp(-((t - 41) ** 2) / (2 * width**2)) + 5)
    found = guessed("A*exp(-(t-m)^2/(2*s^2)) + B", y, {"noise": kind}, t=t).constants_
    assert found["value"].abs().to_list() == pytest.approx([30, 41, width, 5], 0.25)
    assert found.loc["m", "value"] == pytest.approx(41, abs=width / 2)

"""Laws from short and noisy tables: the kind of noise, outliers and poles."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sympy
from measured import decay, distance, guessed, law, noise

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize(
    ("text", "low", "high", "rows"),
    [
        ("2*x + 7", 1, 5, 5),
        ("40/(1 + exp(4 - x/2))", 1, 18, 14),
        ("9*exp(-2*x) + 3*exp(-x/5)", 0, 8, 40),
        ("4*exp(-(x - 656)**2/30)", 640, 675, 30),
        ("(1 + 5*x)/(2 + x**2)", 0, 6, 25),
        ("30 + (x - 2003)**2/4", 1990, 2020, 31),
    ],
)
def test_a_short_noisy_table_gives_its_curve(text, low, high, rows):
    curve = sympy.lambdify("x", text)
    x, between = np.linspace(low, high, rows), np.linspace(low, high, 200)
    y = curve(x) + 0.003 * np.ptp(curve(x)) * noise(rows)
    model = law(y, {"generations": 16}, x=x)
    assert distance(model, curve(between), x=between) < 0.012 and not model.exact_


def test_the_data_chooses_the_noise_unless_the_user_does():
    x = np.geomspace(0.1, 100, 80) * np.resize([1, -1], 80)
    scattered, shifted = 3 * x**3 * np.exp(0.05 * noise(80)), 3 * x**3 + 2000 * noise(80)
    assert law(scattered, x=x).noise_ == "log" and law(shifted, x=x).noise_ == "absolute"
    assert law(np.r_[0, scattered], x=np.r_[0, x]).noise_ == "relative"
    assert law(shifted, {"noise": "relative", "generations": 1}, x=x).noise_ == "relative"
    with pytest.raises(ValueError, match="a target is 0"):
        law(np.r_[0, scattered], {"noise": "log"}, x=np.r_[0, x])


@pytest.mark.parametrize(
    ("rows", "deviations", "count", "left_out"),
    [
        (60, 12, 1, True),
        (60, 4, 1, False),
        (60, 12, 2, True),
        (60, 12, 6, False),
        (12, 300, 1, True),
        (11, 300, 1, False),
    ],
)
def test_only_a_far_and_rare_row_is_an_outlier(rows, deviations, count, left_out):
    x = np.linspace(1, 9, rows)
    y = 5 * x + 3 + 0.01 * noise(rows)
    y[5 : 5 + 9 * count : 9] += 0.01 * deviations
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = law(y, {"functions": []}, x=x)
    told = [w for w in caught if f"misses {count} of {rows} rows" in str(w.message)]
    assert len(caught) == len(told) == left_out
    if left_out:
        assert "is row 5" in str(told[0].message) and distance(model, 5 * x + 3, x=x) < 1e-3


@pytest.mark.parametrize("row", [0, 14])
def test_an_outlier_at_the_end_of_the_range_gets_no_term_of_its_own(row):
    x = np.linspace(1, 9, 15)
    y = 5 * x + 3 + 0.1 * noise(15) + 12 * (x == x[row])
    with pytest.warns(UserWarning, match=f"the first is row {row}"):
        assert distance(law(y, x=x), 5 * x + 3, x=x) < 0.01


def test_a_steep_end_that_a_few_rows_show_keeps_its_term():
    x = np.linspace(1, 9, 15)
    curve = 5 * x + 3 + 12 * np.exp(2 * (x - 9))
    assert distance(law(curve + 0.1 * noise(15), x=x), curve, x=x) < 0.01


def test_a_pole_needs_evidence():
    random = np.random.RandomState(0)
    x, grid = random.uniform(1, 3, 60), np.linspace(1, 3, 10**5)
    real = law(1 / (x - 2.01) * (1 + 0.01 * noise(60)), x=x)
    assert np.abs(real.predict(pd.DataFrame({"x": grid}))).max() > 1e4
    with warnings.catch_warnings(action="ignore"):
        spiky = law(x + 0.01 * random.standard_t(2, 60), x=x)
    assert distance(spiky, grid, x=grid) < 0.1
    # The box of these rows has a pole, and the rows have none.
    inner, outer = x, x * random.uniform(1.3, 2, 60)
    truth = 1 / np.log(outer / inner)
    apart = law(truth * (1 + 1e-5 * noise(60)), a=inner, b=outer)
    assert distance(apart, truth, a=inner, b=outer) < 1e-4


def test_wide_error_bars_or_a_high_price_give_a_shorter_law(cooling):
    t, y = cooling
    sizes = [
        law(y, *choice, t=t).formula_size_ for choice in [({},), ({}, 15), ({"size_penalty": 20},)]
    ]
    assert sizes[0] > max(sizes[1:])


def test_a_bad_error_bar_is_named_by_its_row(cooling):
    t, y = cooling
    for bar, cause in [(0, '0 in row 4 .*noise="counts"'), (-1, "-1 in row 4"), (np.nan, "row 4")]:
        with pytest.raises(ValueError, match=cause):
            law(y, {}, np.where(t == t[4], bar, 1), t=t)
    with pytest.raises(ValueError, match="one for each of 15 rows"):
        law(y, {}, [1, 2], t=t)
    assert law(y, {"generations": 1}, np.where(t == t[4], 1e-3, 1), t=t).noise_ == "given"


@pytest.mark.parametrize("height", [1, 20])
def test_counts_with_a_tail_of_zeros_are_counts(height):
    t = np.arange(400.0)
    model = guessed(
        "N*exp(-t/tau)", np.random.default_rng(3).poisson(decay(t, height, 1 / 60, 0)), t=t
    )
    value, error = model.constants_.loc["tau"]
    assert model.noise_ == "counts" and abs(value - 60) < 2 * error


def test_other_whole_numbers_with_a_tail_of_zeros_are_not():
    t = np.arange(400.0)
    scaled = np.round(decay(t, 5000, 1 / 30, 0) * (1 + 0.1 * noise(400)))
    assert guessed("N*exp(-t/tau)", scaled, t=t).noise_ == "relative"
    assert guessed("N*exp(-t/tau)", np.round(decay(t, 500, 1 / 40, 0)), t=t).noise_ != "counts"


@pytest.mark.parametrize(
    ("kind", "chosen", "row"),
    [
        ("absolute", "auto", 10),
        ("absolute", "absolute", 10),
        ("absolute", "auto", 0),
        ("log", "auto", 10),
    ],
)
def test_a_guess_is_fitted_as_if_an_outlier_were_not_there(kind, chosen, row):
    t, params = np.linspace(0, 8, 30), {"guesses": ["a*exp(-b*t) + c"], "generations": 2}
    curve = decay(t, 60, 0.5, 21)
    y = curve + 0.3 * noise(30) if kind == "absolute" else curve * np.exp(0.02 * noise(30, 1))
    clean = law(np.delete(y, row), params, t=np.delete(t, row))
    y[row] *= 10
    with pytest.warns(UserWarning, match=f"the first is row {row}"):
        model = law(y, params | {"noise": chosen}, t=t)
    assert model.noise_ == clean.noise_ == kind
    pd.testing.assert_frame_equal(model.constants_, clean.constants_, rtol=1e-3)


def test_a_tiny_twin_of_a_term_saves_no_digits():
    t = np.linspace(0.2, 5, 15)
    scatter = np.exp(np.random.default_rng(0).normal(0, 0.03, 45)[30:])
    assert law(2 * t**1.7 * scatter, t=t).formula_size_ == 5

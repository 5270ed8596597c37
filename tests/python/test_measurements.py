"""The law search on tables as a scientist has them: short, noisy, and far from zero."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.optimize import curve_fit

import semgp

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def noise(count, seed=0):
    return np.random.RandomState(seed).normal(size=count)


def law(y, params=None, sigma=None, **columns):
    model = semgp.LawRegressor(**{"random_state": 0, "generations": 4} | (params or {}))
    return model.fit(pd.DataFrame(columns), y, sigma=sigma)


def has(model, *parts):
    return model.to_sympy().has(*parts)


def distance(model, truth, **columns):
    return np.abs(model.predict(pd.DataFrame(columns)) - truth).max() / np.ptp(truth)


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


def test_inputs_far_from_zero_keep_a_law_exact_and_show_its_place():
    t = 1.6e9 + 3.0 * np.arange(100)
    assert law((t - 1.6e9) / 4 + 2, t=t).exact_
    x = np.linspace(580, 600, 50)
    peak = law(3 * np.exp(-((x - 589) ** 2) / 8), {"generations": 16}, x=x)
    assert peak.exact_ and "x - 589" in str(peak.to_sympy())


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize(("scatter", "exact"), [(0, True), (0.01, False)])
def test_exact_means_within_the_rounding_whatever_the_offset(offset, scatter, exact):
    x = np.arange(1.0, 61)
    y = np.round(offset + 1.7 * np.sqrt(x) + scatter * noise(60), 2)
    assert law(y, x=x).exact_ == exact


def test_an_input_is_rounded_only_if_it_was_measured():
    x = np.random.RandomState(0).uniform(1, 9, 80)
    assert law(np.round(50 * x**2, 2), x=x.round(2)).exact_
    # The same errors, but whole numbers and grids are set, and so are the inputs of a finer target.
    assert not law(50 * x**2, x=x.round(2)).exact_
    for even in (np.arange(100.0, 180), np.arange(100, 180) / 100):
        moved = even * (1 + 0.002 * np.random.RandomState(0).uniform(-1, 1, 80))
        assert not law(np.round(5e5 * (moved / even[0]) ** 2, 0), x=even).exact_


@pytest.mark.parametrize(
    ("rows", "slope", "exact"), [(40, 7.31, True), (40, 0.731, False), (4, 731.3, False)]
)
def test_too_few_rows_or_digits_cannot_show_a_law_to_be_exact(rows, slope, exact):
    x = np.arange(1.0, rows + 1)
    assert law(np.round(slope * x), x=x).exact_ == exact


def test_exact_is_a_claim_about_rows_that_the_search_never_saw():
    a, b = np.random.RandomState(0).uniform(1, 5, (2, 100_000))
    assert law(a * b, a=a, b=b).exact_
    with pytest.warns(UserWarning, match="exact on the 2048 rows .* but misses 1 of the others"):
        assert not law(np.where(np.arange(len(a)) == 77_777, 0, a * b), a=a, b=b).exact_


@pytest.mark.parametrize(("scatter", "shown"), [(0.001, True), (0.1, False)])
def test_pi_appears_only_where_the_rows_single_it_out(scatter, shown):
    r = np.linspace(1, 9, 30)
    assert has(law(np.pi * r**2 * (1 + scatter * noise(30)), r=r), sympy.pi) == shown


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


def decay(t, a, b, c):
    return a * np.exp(-b * t) + c


@pytest.fixture
def cooling():
    t = np.linspace(0, 3000, 15)
    return t, decay(t, 63.7, 1.3e-3, 21.4) + 0.4 * noise(15)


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
    assert list(model.pick(row=1).constants_["value"].abs()) == pytest.approx([7, 5, 362], 0.01)


@pytest.mark.parametrize(
    ("guess", "cause"),
    [
        ("a*gamma(t)", "no function 'gamma'"),
        ("sin(exp(a*t))", "no function inside another"),
        ("a*T + b", "names no column; the first is 't'"),
        ("a*(t + b", "ends too soon"),
        ("2t", "'2t' is no number"),
        ("a t", "malformed at 't'"),
        ("y = a*t", "only its right side"),
        ("a*t, b", "comma"),
        ("", "ends too soon"),
        ("a*tanh(t)", "`functions` leaves out"),
        ("a*same", "'same' holds no numbers that vary"),
        ("(" * 99 + "t" + ")" * 99, "nested too deep"),
        ("+".join(f"c{k}*t" for k in range(12)), "fewer than there are rows"),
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


def test_wide_error_bars_or_a_high_price_give_a_shorter_law(cooling):
    t, y = cooling
    sizes = [
        law(y, *choice, t=t).formula_size_ for choice in [({},), ({}, 15), ({"size_penalty": 20},)]
    ]
    assert sizes[0] > max(sizes[1:])
    for bars in (0, -1, np.nan, [1, 2]):
        with pytest.raises(ValueError, match="sigma"):
            law(y, {}, bars, t=t)


def test_every_row_of_the_front_can_be_picked_and_saved(cooling, tmp_path):
    t, y = cooling
    model, X = law(y, t=t), pd.DataFrame({"t": t})
    table = model.front_table()
    assert list(table["kind"].unique()) == ["smaller", "winner", "larger"]
    assert table["train_error"].is_monotonic_decreasing and table["nodes"].is_monotonic_increasing
    assert table["kind"][table["description_length"].idxmin()] == "winner"
    for row in table.itertuples():
        picked = model.pick(row=row.Index)
        assert np.sqrt(np.mean((picked.predict(X) - y) ** 2)) == pytest.approx(row.train_error)
    picked.save(tmp_path / "m")
    assert semgp.load(tmp_path / "m").constants_.equals(picked.constants_)
    assert len(semgp.plot.front(model).texts) == len(table)
    with pytest.raises(ValueError, match="row must be from 0"):
        model.pick(row=len(table))


def test_without_a_count_of_generations_only_time_or_an_exact_law_ends_the_search(cooling):
    t, y = cooling
    endless = semgp.LawRegressor(generations=None, max_time=200, random_state=0)
    assert (
        endless.fit(t[:, None], y, callback=lambda now: now.generation == 20).n_generations_ == 20
    )
    assert endless.fit(t[:, None], 3 * t).n_generations_ == 1


def test_the_command_line_has_them(cli, cooling):
    pd.DataFrame({"t": cooling[0], "T": cooling[1], "bar": 1.0}).to_csv("t.csv", index=False)
    fit = ("fit", "t.csv", "--method", "law", "--seed", 0, "--generations", 0, "--sigma", "bar")
    status, output, _ = cli(
        *fit, "--guess", "a*exp(-k*t) + c", "--size-penalty", 2, "--pick", 1, "-o", "m"
    )
    assert status == 0 and "winner" in output and "under given noise" in output
    assert "  k = 0.001" in cli("show", "m")[1] and semgp.load("m").n_features_in_ == 1
    assert "--guess does not apply to boosted" in cli("fit", "t.csv", "--guess", "a*t")[2]


def test_a_tiny_twin_of_a_term_saves_no_digits():
    t = np.linspace(0.2, 5, 15)
    scatter = np.exp(np.random.default_rng(0).normal(0, 0.03, 45)[30:])
    assert law(2 * t**1.7 * scatter, t=t).formula_size_ == 5

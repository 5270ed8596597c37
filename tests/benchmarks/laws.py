"""The law search, and Operon if it is installed, on known laws.

A table of laws has a name, a formula and the ranges of its variables. laws.csv is one.
"""

import csv
import importlib.util
import warnings
from pathlib import Path

import numpy as np
import sympy
from joblib import Parallel, delayed
from scipy.optimize import least_squares
from timing import seconds

import semgp

ROWS, EXACT = 1000, 1e-6
VARIANTS = {
    "clean": {},
    "1% noise": {"noise": 0.01},
    "10 idle inputs": {"idle": 10},
    "four digits": {"digits": 4},
    "30 rows": {"rows": 30},
}


def values_of(formula, X, constants=()):
    symbols = sympy.symbols(f"x:{X.shape[1]}")
    function = sympy.lambdify([*symbols, *constants], formula, "numpy")

    def values(numbers=()):
        with np.errstate(all="ignore"):
            found = function(*X.T, *numbers) + np.zeros(len(X))
        return np.where(np.imag(found) == 0, np.real(found), np.nan)

    return values


def rows_of(law, seed, rows=ROWS, idle=0, width=1.0):
    """Uniform rows on which the law has a value. `width` stretches each range about its middle."""
    names, *ends = zip(*(each.split(":") for each in law["variables"].split()), strict=True)
    formula = sympy.sympify(
        law["formula"], dict(zip(names, sympy.symbols(f"x:{len(names)}"), strict=True))
    )
    low, high = np.array(ends, float)
    draws = np.random.default_rng(seed).uniform(-width, width, (5 * rows, len(names) + idle))
    X = np.r_[(low + high) / 2, [3] * idle] + draws * np.r_[(high - low) / 2, [2] * idle]
    y = values_of(formula, X)()
    return X[np.isfinite(y)][:rows], y[np.isfinite(y)][:rows]


def refitted(formula, X, y):
    """With every number that is no exponent of the grid fitted anew."""
    start = {}

    def freed(node):
        if node.is_Pow and node.exp.is_Rational:
            return freed(node.base) ** node.exp
        if node.is_number:
            return start.setdefault(len(start), (sympy.Dummy(), float(node)))[0]
        return node.func(*map(freed, node.args)) if node.args else node

    general = freed(formula)
    if not start:
        return formula
    constants, first = zip(*start.values(), strict=True)
    values = values_of(general, X, constants)
    tight = {"xtol": 1e-15, "ftol": 1e-15, "gtol": None, "max_nfev": 100}
    fit = least_squares(
        lambda k: np.nan_to_num((values(k * first) - y) / y.std(), nan=1e3).clip(-1e9, 1e9),
        np.ones(len(first)),
        **tight,
    )
    return general.subs(dict(zip(constants, fit.x * first, strict=True)))


def is_the_law(formula, law, idle):
    """Within the ranges, and within ranges half as wide again."""
    for width in (1, 1.5):
        X, y = rows_of(law, 1, idle=idle, width=width)
        with np.errstate(all="ignore"):
            if not np.linalg.norm(values_of(formula, X)() - y) < EXACT * np.linalg.norm(y):
                return False
    return True


def law_search(X, y):
    model = semgp.LawRegressor(random_state=0, n_jobs=1)
    return seconds(model.fit, X, y), model.to_sympy()


def operon(X, y):
    model = importlib.import_module("pyoperon.sklearn").SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,square,sqrt,exp,log,sin,cos,tanh,asin,constant,variable",
        max_length=30,
        optimizer_iterations=10,
        max_time=3,
        n_threads=1,
        random_state=0,
    )
    time = seconds(model.fit, np.asfortranarray(X), y)
    names = [f"x{j}" for j in range(X.shape[1])]
    return time, sympy.sympify(model.get_model_string(model.model_, 17, names))


def trial(search, law, noise=0, digits=0, rows=ROWS, idle=0):
    warnings.simplefilter("ignore")
    X, y = rows_of(law, 0, rows, idle)
    y = y + noise * np.sqrt(np.mean(y**2)) * np.random.default_rng(2).normal(size=len(y))
    if digits:
        X, y = (np.char.mod(f"%.{digits}g", each).astype(float) for each in (X, y))
    time, formula = search(X, y)
    if noise or digits or search is operon:  # which works in single precision
        formula = refitted(formula, *rows_of(law, 3, idle=idle))
    return time, is_the_law(formula, law, idle)


def compare(options):
    """Laws that are found, each on one thread. Where the data is inexact, the form must be right"""
    with Path(options.laws or Path(__file__).with_suffix(".csv")).open() as file:
        laws = list(csv.DictReader(file))
    cases = [(law_search, label) for label in VARIANTS]
    cases += [(operon, "clean")] if importlib.util.find_spec("pyoperon") else []
    for search, label in cases:
        times, found = np.transpose(
            Parallel(-1)(delayed(trial)(search, law, **VARIANTS[label]) for law in laws)
        )
        count = f"{found.sum():.0f} of {len(laws)}"
        print(f"{search.__name__}, {label}: {count}, in {times.mean():.2f} s each", flush=True)

"""Seeded tables whose truth is known, and the peers that semgp must never be far behind on them.

A table crosses shapes of inputs with a kind of target, a level of noise, a size and a way in which
rows repeat. `python tests/benchmarks generated` scores a thousand.
"""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

NEW_ROWS = 2000
# Each size with its odds. They lie on both sides of where the engine changes its ways: 20 and 1,024
# rows for the encoder; 8,192, 16,384 and 65,536 for boosting; and 40 inputs for the draw of gates.
ROWS = {19: 1, 30: 2, 100: 8, 300: 10, 1000: 8, 1100: 4, 3000: 6}
ROWS |= {8000: 0.5, 8400: 0.5, 16_000: 0.25, 17_000: 0.25, 65_000: 0.1, 66_000: 0.1}
WIDTHS = {1: 4, 2: 5, 3: 5, 5: 6, 10: 5, 30: 2, 70: 0.5, 390: 0.1, 410: 0.1}
MOST_CELLS = 700_000

SHAPES = {
    "uniform": lambda random, n: random.uniform(1, 2, n),
    "normal": lambda random, n: random.normal(size=n),
    "skewed": lambda random, n: random.lognormal(0, random.uniform(0.5, 1.5), n),
    "two tails": lambda random, n: random.standard_t(3, n),
    "far from zero": lambda random, n: 1.7e9 + random.uniform(0, 1e4, n),
    "whole": lambda random, n: random.integers(random.choice([2, 5, 40, 200]), size=n) * 1.0,
    "mostly zero": lambda random, n: random.exponential(size=n) * (random.random(n) < 0.15),
    "rare regime": lambda random, n: np.where(
        random.random(n) < random.uniform(0.008, 0.05),
        random.uniform(300, 2000, n),
        random.normal(300, 5, n),
    ),
}
TARGETS = ["linear", "smooth", "rules", "counts", "classes", "none"]
REPEATS = {"no repeats": 6, "a block of equal rows": 1, "entered twice": 1, "entered 3 times": 1}


class Table(NamedTuple):
    kind: str
    X: pd.DataFrame
    y: np.ndarray
    X_new: pd.DataFrame
    y_new: np.ndarray
    truth: np.ndarray  # of the new rows: the target's expectation, or the classes' probabilities

    @property
    def has_classes(self):
        return self.truth.ndim == 2


def _pick(random, odds):
    chances = np.array(list(odds.values()), float)
    return list(odds)[random.choice(len(odds), p=chances / chances.sum())]


def _standardised(values):
    return (values - values.mean()) / (values.std() or 1)


def _column(random, shape, n):
    """Its cells, and the number through which it acts on the target."""
    if shape == "levels":
        count = random.choice([2, 3, 8, 25, 64, 65, 100])
        odds = 1 / np.arange(1, count + 1) ** random.choice([0, 1])
        codes = random.choice(count, n, p=odds / odds.sum())
        return pd.Categorical([f"v{code}" for code in codes]), random.normal(size=count)[codes]
    values = SHAPES[shape](random, n)
    if random.random() > 0.15:
        return values, _standardised(values)
    gaps = random.random(n) < random.uniform(0.02, 0.3)
    return np.where(gaps, np.nan, values), np.where(gaps, random.normal(), _standardised(values))


def _signal(random, form, Z):
    if form == "linear":
        return _standardised(Z @ (random.normal(size=Z.shape[1])))
    total = np.zeros(len(Z))
    for _ in range(random.integers(1, 5)):
        a, b = (Z[:, j] for j in random.integers(Z.shape[1], size=2))
        if form == "smooth":
            choices = (
                np.sin(2 * a),
                np.tanh(a) * b,
                np.log1p(abs(a)),
                np.exp(-a * a),
                a / (1 + b**2),
            )
        else:
            first, second = (v > np.quantile(v, random.uniform(0.1, 0.9)) for v in (a, b))
            choices = first, first & second, first ^ second
        total += random.normal() * choices[random.integers(len(choices))]
    return _standardised(total)


def _target(random, target, noise, Z):
    """Its values, and their truth."""

    def signal():
        return _signal(random, random.choice(TARGETS[:3]), Z)

    if target == "classes":
        scores = np.transpose([signal() for _ in range(random.choice([2, 2, 3, 5]))])
        chances = softmax(scores / (0.1 + noise), axis=1)
        return (chances.cumsum(axis=1) < random.random((len(Z), 1))).sum(axis=1), chances
    if target == "counts":
        mean = random.choice([0.3, 3, 50]) * np.exp(np.clip(0.7 * signal(), -3, 3))
        return random.poisson(mean) * 1.0, mean
    if target == "none":
        return random.normal(size=len(Z)), np.zeros(len(Z))
    mean = _signal(random, target, Z)
    return 50 + 7 * (mean + noise * random.normal(size=len(Z))), 50 + 7 * mean


def generate(seed):
    random = np.random.default_rng(seed)
    rows, repeats = _pick(random, ROWS), _pick(random, REPEATS)
    width = min(_pick(random, WIDTHS), MOST_CELLS // rows)
    target, noise = random.choice(TARGETS, p=[0.25, 0.22, 0.18, 0.1, 0.2, 0.05]), 0.0
    if random.random() > 0.15:
        noise = random.choice([0.03, 0.3, 1])
    # Up to three shapes to a table, so that some tables have one alone.
    palette = random.choice([*SHAPES, "levels", "levels"], random.integers(1, 4))
    shapes = [
        shape if j < 12 else "normal" for j, shape in enumerate(random.choice(palette, width))
    ]
    cells, acting = zip(*(_column(random, shape, rows + NEW_ROWS) for shape in shapes), strict=True)
    X = pd.DataFrame(dict(enumerate(cells))).add_prefix("x")
    y, truth = _target(random, target, noise, np.transpose(acting)[:, : random.choice([3, 10, 99])])

    picked = np.arange(rows + NEW_ROWS)
    if repeats == "a block of equal rows":
        picked[random.random(len(picked)) < random.uniform(0.01, 0.4)] = 0
    elif repeats != "no repeats" and rows >= 100:
        picked[:rows] %= rows // (2 if repeats == "entered twice" else 3)
    old, new = picked[:rows], picked[rows:]
    if target == "classes":  # no method can name a class that it never saw
        if len(set(y[old])) == 1:
            return generate([*np.ravel(seed), 1])
        new = new[np.isin(y[new], y[old])]
        truth = truth[:, np.unique(y[old])]
    kind = f"{rows} x {width} {'/'.join(sorted(set(shapes)))}; {target}, noise {noise}; {repeats}"
    return Table(kind, X.iloc[old], y[old], X.iloc[new], y[new], truth[new])


def linear_peer(table):
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    texts = list(table.X.select_dtypes("category"))
    linear = (
        LogisticRegression(max_iter=300) if table.has_classes else RidgeCV(np.logspace(-4, 4, 9))
    )
    return make_pipeline(make_column_transformer((levels, texts), remainder=numbers), linear)


def boosting_peer(table):
    make = HistGradientBoostingClassifier if table.has_classes else HistGradientBoostingRegressor
    return make(random_state=0, early_stopping=len(table.y) > 10_000 and not table.has_classes)


def mean_peer(table):
    return DummyClassifier() if table.has_classes else DummyRegressor()


def error_of(model, table):
    """RMSE or log loss, on the new rows."""
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        model.fit(table.X, table.y)
        if table.has_classes:
            return log_loss(table.y_new, model.predict_proba(table.X_new), labels=model.classes_)
        return root_mean_squared_error(table.y_new, model.predict(table.X_new))


def error_ratio(model, table, peers):
    """Over the best peer's. A tenth of the mean's error is added to both, so that two nearly
    perfect fits count as equal.
    """
    floor = error_of(mean_peer(table), table) / 10 + 1e-12
    best = min(error_of(peer(table), table) for peer in peers)
    return (error_of(model, table) + floor) / (best + floor)


def within_range(table):
    """Without the new rows that have a number past those of training."""
    old, new = (X.select_dtypes("number") for X in (table.X, table.X_new))
    kept = ~(new.lt(old.min()) | new.gt(old.max())).any(axis=1).to_numpy()
    return table._replace(X_new=table.X_new[kept], y_new=table.y_new[kept]) if kept.any() else table

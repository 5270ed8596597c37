"""A mistyped cell decides nothing, but a rare regime or a long tail is fitted."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

from support import boosted, make_data, rmse


def test_a_rare_regime_is_fitted():
    random = np.random.RandomState(0)
    x = np.r_[random.normal(20, 1, 3000), random.uniform(100, 900, 25)][:, None]
    hot = np.array([[200.0], [500], [800]])
    assert boosted().fit(x, np.sqrt(x[:, 0])).predict(hot) == pytest.approx(
        np.sqrt(hot[:, 0]), rel=0.05
    )


@pytest.mark.parametrize(
    "size", [1.05, 1.2, 2.5, 30, 1e6, -1e12]
)  # of the cell, in its column's widths
def test_a_mistyped_cell_decides_nothing_however_far_out(size):
    X, y = make_data(1400)
    wild = X[:400].copy()
    wild[7, 0] = 5 * size
    errors = [
        [
            rmse(
                y[400:], boosted().set_params(random_state=seed).fit(rows, y[:400]).predict(X[400:])
            )
            for seed in range(3)
        ]
        for rows in (X[:400], wild)
    ]
    assert np.median(errors[1]) < 1.3 * np.median(errors[0])


@pytest.mark.parametrize(("columns", "counted"), [(1, False), (8, True)])
def test_a_wild_row_does_not_validate_unless_many_are_wild(columns, counted):
    X = make_data(300, 8)[0]
    y = X[:, 0].copy()
    X[np.arange(columns), np.arange(columns)], y[:columns] = 1e4, 30
    assert (boosted().fit(X, y).history_["validation_error"][-1] > 1) == counted


@pytest.mark.parametrize("jump", [1, 1.7, 2.5, 50])  # of the last rows, over the rest of the tail
def test_a_line_on_skewed_inputs_is_as_good_as_a_ridge_regression(jump):
    random = np.random.RandomState(0)
    X = random.lognormal(0, 1.5, (3000, 4))
    X[[5, 6, 2000], 0] = jump * X[:, 0].max() * np.array([1, 1.3, 1.1])
    y = X @ [3, -2, 1, 0.5] + random.normal(size=3000)
    ours, ridge = (
        rmse(y[1000:], model.fit(X[:1000], y[:1000]).predict(X[1000:]))
        for model in (boosted(), RidgeCV())
    )
    assert ours < 1.1 * ridge


@pytest.mark.parametrize("share", [0.85, 0.95])
def test_a_fit_that_learns_nothing_blames_a_target_that_makes_nearly_all_the_variance(share):
    X, y = np.random.RandomState(0).normal(size=(2, 200))
    y = (y - y.mean()) / y.std()
    y[7] = np.sqrt(200 * share / (1 - share))
    with pytest.warns(UserWarning, match="better than a constant") as seen:
        boosted().fit(X[:, None], y)
    assert ("at row 7" in str(seen[0].message)) == (share > 0.9)

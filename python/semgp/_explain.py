"""Why a model gave a prediction: Shapley values, from the shap library."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._config import thread_count
from ._inspect import names_of
from ._support import Floats, require

_BACKGROUND_ROWS = 64  # each costs a prediction for every set of columns that is tried
_MOST_EXACT_COLUMNS = 7  # whose 128 sets take no longer than sampling them would
_ORDERS = 8  # of the columns, each walked forwards and back, where the sets are sampled


def _background_of(model: _core.Model, rows: Floats | None) -> Floats:
    if rows is None:
        return _core.typical_rows(model, _BACKGROUND_ROWS).reshape(-1, _BACKGROUND_ROWS).T
    return np.random.default_rng(0).permutation(rows)[:_BACKGROUND_ROWS]


def contributions(
    model: _core.Model, rows: Floats, background: Floats | None, threads: int
) -> tuple[Floats, Floats]:
    """For each row, column and output, its share of the distance from the base; and the base."""
    shap, used, usual = (
        require("shap", "explain"),
        model.used_features,
        _background_of(model, background),
    )

    def outputs(cells: Floats) -> Floats:
        whole = np.repeat(usual[:1], len(cells), axis=0)
        whole[:, used] = cells
        predict = model.predict_proba if model.classes else model.predict
        return predict(whole, threads).reshape(len(cells), -1)

    class Masker(shap.maskers.Independent):  # type: ignore[name-defined]
        def invariants(self, x: Floats) -> Any:
            """shap's own takes near values for equal, and times in one day are near."""
            return (x == self.data) | (np.isnan(x) & np.isnan(self.data))

    base = outputs(usual[:, used]).mean(axis=0)
    values = np.zeros((*rows.shape, len(base)))
    if not used:
        return values, base
    masker, state = Masker(usual[:, used], _BACKGROUND_ROWS), np.random.get_state()
    try:
        if len(used) <= _MOST_EXACT_COLUMNS:
            found = shap.ExactExplainer(outputs, masker)(rows[:, used], silent=True)
        else:
            explainer = shap.PermutationExplainer(outputs, masker, seed=0)
            found = explainer(rows[:, used], max_evals=_ORDERS * (2 * len(used) + 1), silent=True)
    finally:
        np.random.set_state(state)  # shap seeds NumPy's own generator
    values[:, used] = found.values.reshape(len(rows), len(used), -1)
    return values, base


def explain(model: Any, X: ArrayLike, background: ArrayLike | None = None) -> Any:
    """Return a `shap.Explanation` of a fitted estimator's predictions, in the columns of `X`.

    A row's values and its base value add up to its prediction. Of two classes, they add up to the
    second's probability; of more, there is a last axis with each class's.

    The base is the mean prediction on up to 64 rows of `background`. By default, each cell of
    those is drawn from its training column.
    """
    engine, rows = model._fitted_model(), model._rows_of(X)
    usual = None if background is None else model._rows_of(background)
    values, base = contributions(engine, rows, usual, thread_count(model.n_jobs))
    bases, several = np.tile(base, (len(rows), 1)), len(engine.classes) > 2
    return require("shap", "explain").Explanation(
        values if several else values[..., -1],
        bases if several else bases[:, -1],
        data=rows,
        display_data=model._cells_of(X),
        feature_names=names_of(engine),
        output_names=engine.classes if several else None,
    )

"""What the estimators whose model is an expression have: its exports, and its compression."""

from contextlib import suppress
from numbers import Integral
from typing import Any, Self

from numpy.typing import ArrayLike

from .. import _export
from .._config import thread_count
from .._support import Floats
from .base import Estimator


class ExpressionMixin(Estimator):
    """What the estimators whose model is an expression have."""

    @property
    def n_nodes_(self) -> int:
        """The nodes of the model as it is stored, with shared parts counted once."""
        return self._fitted_model().node_count

    @property
    def formula_size_(self) -> int:
        """The nodes of `to_sympy()` in a preorder walk. The count stops at 10**18."""
        return self._fitted_model().formula_size

    def to_sympy(self) -> Any:
        """Return the flat formula, in the user's units, with symbols named as the columns are.

        A level or a gap is a symbol too, which is 0 or 1. A classifier gives the log odds of its
        second class or, of more than two, a tuple of scores. A formula of more than 500,000 nodes
        is refused: use `to_code`.
        """
        return _export.to_sympy(self._fitted_model())

    def predict_gradient(self, X: ArrayLike) -> Floats:
        """Return the slope of each row's prediction by each column, in the user's units.

        It is 0 for text and at a gap, and for a date it is per day. Of two classes it is that of
        the second's probability. Of more, its shape is (rows, classes, columns).
        """
        model, rows = self._fitted_model(), self._rows_of(X)
        classes = [len(model.classes)] * (len(model.classes) > 2)
        slopes = model.predict_gradient(rows, thread_count(self.n_jobs))
        return slopes.reshape(len(rows), *classes, rows.shape[1])

    def to_code(self, language: str, *, name: str | None = None, gradient: bool = False) -> str:
        """Return source in "c", "python" or "numpy" that stands alone.

        In C, `name` takes the place of `semgp` in every symbol, so that several models can link,
        and `gradient` adds `semgp_predict_gradient(x, out)`.
        """
        return _export.to_code(self._fitted_model(), language, name, gradient)

    def _repr_mimebundle_(self, **arguments: Any) -> dict[str, str]:
        if self.__sklearn_is_fitted__() and self.formula_size_ <= _export.READABLE_NODES:
            with suppress(ImportError):
                latex = _export.to_latex(self._model, 4)
                return {"text/plain": repr(self), "text/latex": f"$\\displaystyle {latex}$"}
        return dict(super()._repr_mimebundle_(**arguments))


class CompressionMixin(ExpressionMixin):
    """What the estimators whose model is a long sum of terms have."""

    def compress(self, X: ArrayLike, max_terms: int = 400, precision: str | None = None) -> Self:
        """Return a fitted copy whose model is a sum of at most `max_terms` of this one's terms.

        It learns this model's predictions on the rows of `X`, at least 20, and between them, and
        needs no target. The copy has `n_terms_`, and `compression_error_`: the root mean square of
        its difference from this model, in predictions or in probabilities. That is measured on rows
        of `X` that it did not learn from, and in the levels and ranges that `X` lacks.

        With `precision="single"` the copy evaluates its terms in float32, which is quicker, and
        with None in this model's precision. Exports and gradients stay in double.
        """
        if not isinstance(max_terms, Integral) or not 1 <= max_terms < 2**31:
            raise ValueError(f"max_terms must be a positive whole number, got {max_terms!r}")
        if precision not in (None, "double", "single"):
            raise ValueError(f'precision must be "double" or "single", got {precision!r}')
        rows, threads = self._rows_of(X), thread_count(self.n_jobs)
        model, terms, distance = self._fitted_model().compress(
            rows, max_terms, None if precision is None else precision == "single", threads
        )
        small = self._holding(model)
        vars(small).update(n_terms_=terms, compression_error_=distance, _state=b"")
        return small

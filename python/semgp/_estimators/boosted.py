from dataclasses import dataclass

from .base import ExpressionMixin
from .evolving import EvolvingRegressor


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedGSGPRegressor(ExpressionMixin, EvolvingRegressor):
    """Gradient boosting in geometric semantic form: the most accurate estimator here.

    `history_` describes the model that stopping at each generation would give, and also has
    "validation_error", the RMSE of each row under the individual that is blind to it.

    Parameters
    ----------
    population_size
        The individuals whose mean is the model. Each is blind to its own share of the rows.
    learning_rate
        The share of its least-squares step that a mutation takes.
    max_gates
        The most gates in one term.
    candidates
        The random gates drawn for each one that is kept.
    early_stopping
        Keep the generation with the lowest validation error, and stop when that no longer falls.
    """

    _method = "boosted"

    population_size: int = 5
    generations: int | None = 3000
    learning_rate: float = 0.25
    max_gates: int = 6
    candidates: int = 12
    early_stopping: bool = True

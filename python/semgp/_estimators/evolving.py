"""The fit that all evolving estimators share."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from tqdm.auto import tqdm

from .. import _core
from .._columns.cells import DATE, NUMBER, Style
from .._columns.stored import (
    Reader,
    first_year_around,
    reader_of,
    styles_of_saved_run,
    styles_to_go_on,
    with_gap_codes,
    with_styles,
)
from .._config import thread_count
from .._support import Floats, PathLike
from .base import Estimator
from .hooks import with_adapted_hooks, with_started_hooks
from .inputs import group_numbers, vector_of
from .ranks import Ranks

Callback = Callable[[_core.Progress], object]


def _model_of(estimator: Any) -> _core.Model | None:
    if estimator is not None and not isinstance(estimator, Estimator):
        raise ValueError(f"init_model must be a fitted estimator of semgp, got {estimator!r}")
    return None if estimator is None else estimator._fitted_model()


@dataclass(kw_only=True, eq=False, repr=False)
class EvolvingEstimator(Estimator):
    """What every estimator but KNN has.

    Parameters
    ----------
    generations
        Where the run ends. Under `warm_start` it is the total, earlier fits included.
    max_time
        Seconds after which the fit stops with the best model so far.
    warm_start
        Keep the run, so that a later fit with more generations continues it.
    verbose
        Show a progress bar.
    random_state
        One seed gives one model, on any number of threads.

    Attributes
    ----------
    history_ : dict of arrays
        "train_error" and, with an `eval_set`, "eval_error": a value for each generation.
        Index 0 is the initial population.
    semantics_ : array of shape (n_samples,)
        The winner's output on the training rows, in the target's units.
    n_generations_ : int
        The generations that were run.
    """

    _history_in_rmse = False  # a study compares methods by one error

    generations: int | None = 1000
    max_time: float | None = None
    warm_start: bool = False
    verbose: bool = False
    random_state: Any = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        eval_set: tuple[ArrayLike, ArrayLike] | None = None,
        callback: Callback | None = None,
        *,
        checkpoint: PathLike | None = None,
        checkpoint_every: float = 60.0,
        groups: ArrayLike | None = None,
        order: ArrayLike | None = None,
        comm: Any = None,
        init_model: Any = None,
    ) -> Self:
        """Evolve a model. After Ctrl-C the estimator holds the best model so far.

        Parameters
        ----------
        sample_weight
            A row of weight 0 is left out altogether.
        eval_set
            Rows `(X, y)` whose error is recorded. Only `early_stopping="eval_set"` selects on them.
        callback
            Called with a `Progress` after each generation. Return True to stop.
        checkpoint
            A file to save the run to, now and then and at the end. If it exists, the fit resumes.
        checkpoint_every
            Seconds between checkpoints.
        groups
            A label for each row. Boosted GSGP's early stopping keeps a group's rows together.
        order
            A number or a date for each row. Boosted GSGP's early stopping then judges rows by what
            it learnt from earlier ones. With `groups` too, it judges later rows of other groups.
        comm
            An mpi4py communicator, for GSGP and boosted GSGP. Every rank calls `fit` with its own
            rows, if it has any, and ends with the same model.
        init_model
            A fitted estimator that boosted GSGP keeps, and adds terms to. Give its training rows
            again, as one block before or after the new rows.
        """
        ranks = Ranks(comm)
        state = getattr(self, "_state", b"") if self.warm_start else b""
        raised: list[BaseException] = []

        with self._unchanged_on_error(), self._with_progress_bar(callback) as watcher:
            with ranks.together():
                settings = self._settings()
                control = self._control(callback, checkpoint, checkpoint_every)
                _core.validate(self._method, settings)
                path = checkpoint and ranks.checkpoint_file(os.fsdecode(checkpoint))
                seed = self._seed(bool(state) or os.path.exists(path or ""))
                styles: dict[int, Style] = {}
                first = _model_of(init_model)
                if ranks.shared and not np.shape(X)[0]:
                    data: dict[str, Any] = {"X": np.empty((0, 0)), "y": np.empty(0), "columns": []}
                else:
                    earlier = styles_of_saved_run(state, path or None) or styles_to_go_on(first)
                    data, styles = self._training_data(X, y, sample_weight, earlier)
                    if self.warm_start and not state and self.__sklearn_is_fitted__():
                        warnings.warn(
                            "no run was kept to continue, so this fit starts afresh", stacklevel=2
                        )
                data["groups"] = None if groups is None else group_numbers(groups)
                data["order"] = None if order is None else vector_of(order, "order")
            if ranks.shared:
                self._agree_on_target(data, ranks)
                seeds = ranks.gather(seed)
                if not isinstance(self.random_state, Integral):
                    seed = None if None in seeds else seeds[0]
                styles = ranks.agree_on_columns(data, styles)
            self._weigh_classes(data, ranks)
            with ranks.together():
                data["eval_set"] = self._eval_data(eval_set, data, styles)
            result = _core.fit(
                self._method,
                with_adapted_hooks(self._method, with_started_hooks(settings, X, y), raised),
                **data,
                **control,
                seed=seed,
                callback=watcher,
                resume=state,
                mpi=ranks.for_engine(),
                init_model=first,
                history_in_rmse=self._history_in_rmse,
            )
        model = with_gap_codes(result["model"], reader_of(first).styles[0].na if first else ())
        self._take(result | {"styles": styles, "model": model})
        ranks.raise_on_all(raised[0] if raised else result["raised"])
        if state and state == self._state:
            result["warnings"].append("warm_start had nothing to add: raise generations to go on")
        for message in result["warnings"]:
            warnings.warn(message, stacklevel=2)
        return self

    def _control(self, callback: Any, checkpoint: PathLike | None, every: float) -> dict[str, Any]:
        if self.max_time is not None and not isinstance(self.max_time, Real):
            raise ValueError(f"max_time must be a number of seconds, got {self.max_time!r}")
        if callback is not None and not callable(callback):
            raise ValueError(f"callback must be callable, got {callback!r}")
        return {
            "threads": thread_count(self.n_jobs),
            "max_time": self.max_time,
            "checkpoint": b"" if checkpoint is None else os.fsencode(checkpoint),
            "checkpoint_every": float(every),
            "keep_state": bool(self.warm_start),
        }

    def _validate(self) -> None:
        _core.validate(self._method, self._settings())

    def _settings(self) -> dict[str, Any]:
        return dict(self.get_params(deep=False))

    def _take(self, result: dict[str, Any]) -> None:
        self._adopt(with_styles(result["model"], result["styles"]))
        self._state, self._checkpointed = result["state"], result["checkpointed"]
        self.history_: dict[str, Floats] = result["history"]
        self.semantics_: Floats = result["semantics"]
        self.n_generations_ = len(self.history_["train_error"]) - 1
        for name in ("n_terms_", "compression_error_"):
            self.__dict__.pop(name, None)
        for name in ("mdd", "mutation_changes"):
            self.__dict__.pop(f"{name}_", None)
            if result[name].size:
                setattr(self, f"{name}_", result[name].reshape(-1, result["evolved_rows"]))

    def _eval_target(self, y: ArrayLike) -> Floats:
        return vector_of(y, "y")

    def _eval_data(
        self, eval_set: Any, training: dict[str, Any], styles: dict[int, Style]
    ) -> tuple[Floats, Floats] | None:
        if eval_set is None:
            return None
        if isinstance(eval_set, list) and len(eval_set) == 1:  # as boosting libraries spell it
            eval_set = eval_set[0]
        if not isinstance(eval_set, tuple | list) or len(eval_set) != 2:
            raise ValueError("eval_set must be one pair (X, y)")
        own = [styles.get(j, Style(NUMBER)) for j in range(self.n_features_in_)]
        for j, days in ((j, training["X"][:, j]) for j in styles if styles[j].kind == DATE):
            span = np.fmin.reduce(days, initial=np.nan), np.fmax.reduce(days, initial=np.nan)
            own[j] = own[j]._replace(first_year=first_year_around(*span))
        matrix = self._new_matrix(eval_set[0], Reader(own))
        return matrix.values, self._eval_target(eval_set[1])

    def _seed(self, resuming: bool) -> int | None:
        if isinstance(self.random_state, Integral):
            if not 0 <= int(self.random_state) < 2**64:
                raise ValueError(f"random_state must be in [0, 2**64), got {self.random_state}")
            return int(self.random_state)
        try:
            source = check_random_state(self.random_state)
        except ValueError as error:
            raise ValueError(f"random_state: {error}") from None
        return None if resuming else int(source.randint(2**31))

    @contextmanager
    def _with_progress_bar(self, callback: Callback | None) -> Iterator[Callback | None]:
        if not self.verbose:
            yield callback
            return
        with tqdm(unit="gen") as bar:

            def advance(progress: _core.Progress) -> object:
                bar.total = progress.generations
                bar.set_postfix_str(f"error {progress.train_error:.5g}", refresh=False)
                bar.update(progress.generation - bar.n)
                return callback is not None and callback(progress)

            yield advance


@dataclass(kw_only=True, eq=False, repr=False)
class PopulationEstimator(EvolvingEstimator):
    """What the estimators that breed a population of trees have.

    Parameters
    ----------
    population_size
        The individuals of each generation.
    tournament_size
        The individuals that are drawn, with replacement, to choose one parent.
    elites
        The best individuals, which pass on unchanged.
    metric
        "rmse" or "mae".
    functions
        Any of "add", "sub", "mul", "div", "aq", "sin", "cos", "exp", "log", "sqrt", "square",
        "tanh" and "abs". Each is guarded so that it has a value everywhere.
    constant_range
        Where constants are drawn from. None means trees without constants.
    init
        "ramped" (half-and-half, from `min_depth` to `max_depth`), "grow", "full", or "semantic",
        which is ramped but draws a tree again if the population has its semantics.
    min_depth, max_depth
        In edges: a lone leaf has depth 0. Random trees have `max_depth` too.
    lone_leaves
        Whether grow may pick a leaf at the root.
    scale
        Standardise the inputs and centre the search on the target, inside the model.
    record_mdd
        Keep `mdd_`, the mean dimension distribution: a row for each generation.
    """

    population_size: int = 200
    tournament_size: int = 4
    elites: int = 1
    metric: str = "rmse"
    functions: Sequence[str] = ("add", "sub", "mul", "aq")
    constant_range: tuple[float, float] | None = (-1.0, 1.0)
    init: str | Callable[..., Any] = "ramped"
    min_depth: int = 1
    max_depth: int = 4
    lone_leaves: bool = True
    scale: bool = True
    record_mdd: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class BreedingEstimator(PopulationEstimator):
    """What the estimators that take hooks have.

    Parameters
    ----------
    fitness
        A function `(semantics, target)` from a (k, rows) view to k errors, in place of `metric`.
        If the rows have weights, they are a third argument.
    selection
        "tournament", "lexicase", or a function `(population, count, rng)` that returns `count`
        indices into a `Population`. Entry i is a parent of slot `i % len(population)`.
    downsample
        The share of the rows that lexicase uses, drawn anew in each generation.
    init
        "ramped", "grow", "full", "semantic", or a function `(breeding, count)` that returns up to
        `count` recipes or fitted models to start from.
    survival
        A function like `selection`, which chooses the next population from the parents and their
        offspring. None keeps the offspring.
    """

    fitness: Callable[..., ArrayLike] | None = None
    selection: str | Callable[..., ArrayLike] = "tournament"
    downsample: float = 1.0
    survival: Callable[..., ArrayLike] | None = None

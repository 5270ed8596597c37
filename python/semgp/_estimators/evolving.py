"""The fit that all evolving estimators share."""

import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data
from tqdm.auto import tqdm

from .. import _core
from .._columns.cells import DATE, NUMBER, Style
from .._columns.matrix import Matrix
from .._columns.stored import (
    Reader,
    first_year_around,
    reading_for_fit,
    styles_of_saved_run,
    styles_to_go_on,
)
from .._config import thread_count
from .._support import Floats, PathLike
from .base import Estimator
from .hooks import with_adapted_hooks, with_started_hooks
from .inputs import group_numbers, vector_of
from .ranks import Ranks
from .trials import tried_kinds

Callback = Callable[[_core.Progress], object]
EvalSet = tuple[ArrayLike, ArrayLike] | tuple[ArrayLike, ArrayLike, ArrayLike]


class Request(NamedTuple):
    """All that any estimator's `fit` can be given."""

    X: ArrayLike
    y: ArrayLike
    sample_weight: ArrayLike | None
    eval_set: EvalSet | None
    callback: Callback | None
    checkpoint: PathLike | None
    checkpoint_every: float
    groups: ArrayLike | None = None
    order: ArrayLike | None = None
    comm: Any = None
    init_model: Any = None


def _model_of(estimator: Any) -> _core.Model | None:
    if estimator is not None and not isinstance(estimator, Estimator):
        raise ValueError(f"init_model must be a fitted estimator of semgp, got {estimator!r}")
    return None if estimator is None else estimator._fitted_model()


def outputs_on(model: _core.Model, X: ArrayLike) -> Floats:
    """For `Breeding.evaluate`, which reads a hook's own rows as `predict` does."""
    return EvolvingEstimator(n_jobs=1)._holding(model).predict(X)


def _weighed(y: Floats, own: Floats | None, by_class: Floats | None) -> Floats | None:
    """Training rows and eval rows weigh alike: by their own weight, times their class's."""
    if by_class is None or (own is not None and len(own) != len(y)):  # the engine refuses that
        return own
    return np.asarray(by_class[np.asarray(y, int)] * (1 if own is None else own))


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
        "train_error", "evaluations", with an `eval_set` "eval_error", and whatever a callback or
        a hook recorded: a value for each generation, or NaN. Index 0 is the initial population.
    semantics_ : array of shape (n_samples,)
        The winner's output on the training rows, in the target's units.
    n_generations_ : int
        The generations that were run. A loaded model lacks it.
    """

    _tries_readings = False  # of digits that could be numbers or levels
    _in_study = False  # which compares methods by one error, and by their time without tracing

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
        eval_set: EvalSet | None = None,
        callback: Callback | None = None,
        *,
        checkpoint: PathLike | None = None,
        checkpoint_every: float = 60.0,
    ) -> Self:
        """Evolve a model. After Ctrl-C the estimator holds the best model so far.

        Parameters
        ----------
        sample_weight
            A row of weight 0 is left out altogether.
        eval_set
            Rows `(X, y)` or `(X, y, weights)` whose error is recorded. Only
            `early_stopping="eval_set"` selects on them.
        callback
            Called with a `Progress` after each generation. Return True to stop.
        checkpoint
            A file to save the run to, now and then and at the end. If it exists, the fit resumes.
        checkpoint_every
            Seconds between checkpoints.
        """
        return self._fit(
            Request(X, y, sample_weight, eval_set, callback, checkpoint, checkpoint_every)
        )

    def _fit(self, asked: Request, **implied_settings: Any) -> Self:
        ranks = Ranks(asked.comm)
        state = getattr(self, "_state", b"") if self.warm_start else b""
        raised: list[BaseException] = []

        with self._unchanged_on_error(), self._with_progress_bar(asked.callback) as watcher:
            with ranks.together():
                settings = self._settings() | implied_settings
                control = self._control(asked)
                _core.validate(self._method, settings)
                path = asked.checkpoint and ranks.checkpoint_file(os.fsdecode(asked.checkpoint))
                seed = self._seed(bool(state) or os.path.exists(path or ""))
                saved = styles_of_saved_run(state, path or None)
                data, matrix = self._own_data(asked, ranks, state, saved)
            if ranks.shared:
                self._agree_on_target(data, ranks)
                seeds = ranks.gather(seed)
                if not isinstance(self.random_state, Integral):
                    seed = None if None in seeds else seeds[0]
            by_class = self._class_weights(data, ranks)
            data["weights"] = _weighed(data["y"], data.get("weights"), by_class)
            with ranks.together():
                tries = self._tries_readings and matrix.undecided()
                tried = tried_kinds(matrix, data, settings, control) if tries else {}
            matrix = self._settled(matrix, tried, ranks, saved)
            data["X"] = matrix.values
            data |= reading_for_fit(matrix.styles, matrix.values.shape[1], matrix.na)
            with ranks.together():
                data |= self._eval_data(asked.eval_set, matrix, by_class)
            began = time.perf_counter()
            hooks = with_started_hooks(settings, asked.callback, asked.X, asked.y)
            control["seconds_spent"] = time.perf_counter() - began
            control.update(seed=seed, callback=watcher, resume=state, mpi=ranks.for_engine())
            result = _core.fit(
                self._method, with_adapted_hooks(self._method, hooks, raised), data, control
            )
        self._take(result)
        ranks.raise_on_all(raised[0] if raised else result["raised"])
        if state and state == self._state:
            result["warnings"].append("warm_start had nothing to add: raise generations to go on")
        for message in result["warnings"]:
            warnings.warn(message, stacklevel=3)
        return self

    def _own_data(
        self, asked: Request, ranks: Ranks, state: bytes, saved: Sequence[Style]
    ) -> tuple[dict[str, Any], Matrix]:
        """This rank's rows, read as the run or the model that the fit goes on from read its own."""
        if ranks.shared and not np.shape(asked.X)[0]:
            matrix = Matrix(np.empty((0, 0)))
            data: dict[str, Any] = {"y": np.empty(0)}
        else:
            first = styles_to_go_on(_model_of(asked.init_model))
            if first and isinstance(asked.X, pd.DataFrame):
                validate_data(asked.init_model, asked.X, reset=False, skip_check_array=True)
            data, matrix = self._training_data(
                asked.X, asked.y, asked.sample_weight, first or saved
            )
            matrix.na = matrix.na or (first[0].na if first else ())
            if self.warm_start and not state and self.__sklearn_is_fitted__():
                warnings.warn(
                    "no run was kept to continue, so this fit starts afresh", stacklevel=4
                )
        data["groups"] = None if asked.groups is None else group_numbers(asked.groups)
        data["order"] = None if asked.order is None else vector_of(asked.order, "order")
        return data, matrix

    def _control(self, asked: Request) -> dict[str, Any]:
        if self.max_time is not None and not isinstance(self.max_time, Real):
            raise ValueError(f"max_time must be a number of seconds, got {self.max_time!r}")
        if asked.callback is not None and not callable(asked.callback):
            raise ValueError(f"callback must be callable, got {asked.callback!r}")
        return {
            "threads": thread_count(self.n_jobs),
            "max_time": self.max_time,
            "checkpoint": b"" if asked.checkpoint is None else os.fsencode(asked.checkpoint),
            "checkpoint_every": float(asked.checkpoint_every),
            "keep_state": bool(self.warm_start),
            "init_model": _model_of(asked.init_model),
            "in_study": self._in_study,
        }

    def _take(self, result: dict[str, Any]) -> None:
        self._adopt(result["model"])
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

    def _agree_on_target(self, data: dict[str, Any], ranks: Ranks) -> None:
        """Numbers mean the same on every rank."""

    def _class_weights(self, data: dict[str, Any], ranks: Ranks) -> Floats | None:
        """Numbers have none."""
        return None

    def _eval_target(self, y: ArrayLike) -> Floats:
        return vector_of(y, "y")

    def _eval_data(
        self, eval_set: Any, training: Matrix, by_class: Floats | None
    ) -> dict[str, Any]:
        if eval_set is None:
            return {}
        if isinstance(eval_set, list) and len(eval_set) == 1:  # as boosting libraries spell it
            eval_set = eval_set[0]
        X = eval_set[0] if isinstance(eval_set, tuple | list) and len(eval_set) in (2, 3) else None
        if X is None or (isinstance(X, tuple | list) and len(X) in (2, 3) and np.ndim(X[0]) == 2):
            raise ValueError(
                "eval_set must be one pair (X, y), or (X, y, weights); "
                "history_ has the training error without one"
            )
        styles = training.styles
        own = [styles.get(j, Style(NUMBER)) for j in range(self.n_features_in_)]
        for j, days in ((j, training.values[:, j]) for j in styles if styles[j].kind == DATE):
            span = np.fmin.reduce(days, initial=np.nan), np.fmax.reduce(days, initial=np.nan)
            own[j] = own[j]._replace(first_year=first_year_around(*span))
        matrix = self._new_matrix(X, Reader(own), warnings.warn)
        y, given = self._eval_target(eval_set[1]), eval_set[2] if len(eval_set) == 3 else None
        weights = None if given is None else vector_of(given, "the eval weights")
        return {
            "eval_X": matrix.values,
            "eval_y": y,
            "eval_weights": _weighed(y, weights, by_class),
        }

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

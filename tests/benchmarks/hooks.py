"""What code of one's own costs, beside the engine's."""

import functools

import numpy as np
from timing import first_fold, model_timer, race

import semgp


def tournament(population, count, rng):
    rivals = rng.integers(len(population), size=(count, 16))
    return rivals[np.arange(count), population.errors[rivals].argmin(axis=1)]


class LexicaseMutation:
    """An operator that selects for itself. It works out the errors once a generation."""

    generation = None

    def __call__(self, breeding):
        if breeding.generation != self.generation:
            self.generation, self.rng = breeding.generation, np.random.default_rng(0)
            self.errors = np.abs(breeding.population - breeding.target).T.copy()
            deviations = np.abs(self.errors - np.median(self.errors, axis=1, keepdims=True))
            self.epsilons = np.median(deviations, axis=1)
        pool = np.arange(breeding.population_size)
        for row in self.rng.permutation(len(self.errors)):
            errors = self.errors[row, pool]
            pool = pool[errors <= errors.min() + self.epsilons[row]]
            if len(pool) == 1:
                break
        change = breeding.random_tree().logistic() - breeding.random_tree().logistic()
        return breeding.parent(self.rng.choice(pool)) + 4 * breeding.uniform() * change


def compare(options):
    """Selection in Python against the engine's, on concrete and one thread"""
    X, y, _, _ = first_fold("concrete")
    gsgp = functools.partial(semgp.GSGPRegressor, n_jobs=1)
    timers = (
        model_timer(gsgp(generations=500, selection=s), X, y) for s in (tournament, "tournament")
    )
    race("a tournament as a hook", *timers, options.pairs)
    mutating = {"generations": 20, "crossover_rate": 0, "mutation_rate": 1, "dispersion": 0}
    own = gsgp(**mutating, custom_operator=LexicaseMutation(), custom_rate=1)
    timers = (model_timer(each, X, y) for each in (own, gsgp(**mutating, selection="lexicase")))
    race("lexicase in an operator", *timers, options.pairs)

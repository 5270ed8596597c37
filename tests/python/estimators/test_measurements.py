"""What a run counts and records of itself, and what its hooks can read."""

import numpy as np
import pytest

import semgp
from support import NAMES, make_data, messy_table, small

BREEDERS = ["gsgp", "gp", "slim-published"]


def keep_offspring(population, count, rng):
    return np.arange(count, 2 * count)


@pytest.mark.parametrize("name", [*NAMES[:-1], "law"])
def test_a_resumed_run_has_the_counts_and_records_of_an_unbroken_one(name, data, scratch):
    X, y = data[0], data[1] + 20 * np.sin(1e3 * data[1])
    counts = []

    def note(progress):
        counts.append(progress.evaluations)
        if progress.generation % 2:
            progress.record("odd", progress.generation)

    whole = small(name, generations=4).fit(X, y, callback=note).history_
    assert whole["evaluations"].tolist() == counts and (np.diff(counts) > 0).all()
    np.testing.assert_array_equal(whole["odd"], [np.nan, 1, np.nan, 3, np.nan])
    for generations in (1, 4):
        model = small(name, generations=generations).fit(X, y, callback=note, checkpoint="run")
    np.testing.assert_equal(model.history_, whole)
    lines = semgp.plot.learning_curves(model).lines
    assert {line.get_label() for line in lines} <= {"train", "validation"}


def test_dispersion_and_a_hooks_trials_count_beside_the_offspring(data):
    def tries_one(breeding):
        breeding.evaluate(breeding.random_tree())
        return breeding.parent(0)

    def spent(**params):
        return small("gsgp", generations=3, **params).fit(*data).history_["evaluations"].tolist()

    assert spent(dispersion=0) == [30, 60, 90, 120]
    assert spent(dispersion=0, custom_operator=tries_one, custom_rate=1) == [30, 90, 150, 210]
    assert spent(dispersion=1)[-1] > 120


def test_several_records_of_one_generation_give_their_mean(data):
    def note_slot(breeding):
        breeding.record("slot", breeding.slot)
        return breeding.parent(0)

    def note_twice(population, count, rng):
        for value in (1, np.nan, population.generation):
            population.record("twice", value)
        return keep_offspring(population, count, rng)

    hooks = {"custom_operator": note_slot, "custom_rate": 1, "survival": note_twice}
    history = small("gsgp", elites=0, generations=3, **hooks).fit(*data).history_
    assert history["slot"][1:].tolist() == [14.5] * 3
    assert history["twice"][1:].tolist() == [1, 1.5, 2]
    with pytest.raises(TypeError, match="real number, not 'NoneType'"):
        small("gp").fit(*data, callback=lambda at: at.record("test", at.eval_error))


@pytest.mark.parametrize(("left", "leaps"), [(0.008, True), (0.013, False)])
def test_slims_polishing_counts_and_so_do_its_leaps_from_a_close_fit(left, leaps):
    X, y = make_data(700)
    scatter = np.random.RandomState(1).normal(size=700)
    y = X[:, 0] + scatter * X[:, 0].std() * np.sqrt(left) / scatter.std()
    history = small("slim").fit(X, y).history_
    assert (history["train_error"][10] / y.std()) ** 2 == pytest.approx(left, rel=0.1)
    beyond_moves = np.diff(history["evaluations"]) - 2 * 200
    assert list(np.flatnonzero(beyond_moves) + 1) == ([10, 12, 20] if leaps else [12])


def test_the_law_search_counts_its_fits_of_constants_alike_on_any_threads(data):
    def spent(y, **params):
        return small("law", generations=1, **params).fit(data[0], y).history_["evaluations"]

    line, curve = (spent(data[1], guesses=[guess]) for guess in ("a*x0", "a*exp(b*x0)"))
    assert 0 == spent(data[1])[0] < line[0] < curve[0] / 10
    # An exact law ends the other islands, however far they have come.
    for y in (data[1], 3 * data[0][:, 0]):
        assert spent(y, n_jobs=1)[1] == spent(y, n_jobs=4)[1] > 5000


def test_a_record_needs_a_free_name_and_a_running_fit(data):
    for name in ("train_error", "eval_error", "evaluations"):
        with pytest.raises(ValueError, match="choose another name"):
            small("gp").fit(*data, callback=lambda at, name=name: at.record(name, 1))
    kept = []
    model = small("gp").fit(*data, callback=lambda at: kept.append(at) or at.record("errors", 1))
    assert model.history_["errors"].sum() == 21
    with pytest.raises(ValueError, match="only inside the callback"):
        kept[0].record("late", 1)


def test_eval_rows_that_a_callback_has_made_are_not_traced_twice():
    def read(progress):
        seen.append(progress.seconds - progress.tracing_seconds)
        return progress.generation % 2 and not progress.population.size

    seen, (X, y) = [], make_data(10_000)
    model = small("gsgp", population_size=200, tournament_size=20, generations=6, n_jobs=1)
    model.fit(X[:100], y[:100], eval_set=(X, y), callback=read)
    assert (np.diff(seen) > 0).all()


def test_a_users_time_limit_counts_the_tracing(data):
    def spin(progress):
        sum(range(100_000))
        seen.append((progress.seconds, progress.tracing_seconds))

    seen = []
    small("gp", generations=10**6, population_size=2, max_time=0.05).fit(*data, callback=spin)
    assert all(0 <= tracing <= seconds for seconds, tracing in seen)
    assert all(seconds < 0.05 for seconds, _ in seen[:-1])


@pytest.mark.parametrize(
    ("name", "params", "kinds"),
    [
        ("gsgp", {"crossover": "euclidean", "dispersion": 0}, {"crossover", "mutation"}),
        ("gp", {}, {"crossover", "mutation"}),
        ("slim-published", {}, {"inflate", "deflate"}),
    ],
)
def test_operators_and_parents_are_those_of_the_semantics(name, params, kinds, data):
    seen = set()

    def check(population, count, rng):
        rows, made = population.semantics, population.operators
        seen.update(made)
        population.record("copies", (made[count:] == "copy").sum())
        for row, kind, (first, second) in zip(rows, made, population.parents, strict=True):
            assert 0 <= first < count and (second < 0 or kind == "crossover")
            if kind == "copy":
                assert np.array_equal(row, rows[first])
            elif kind == "crossover" and name == "gsgp":
                ends = np.sort(rows[[first, first if second < 0 else second]], axis=0)
                assert (ends[0] - 1e-9 <= row).all() and (row <= ends[1] + 1e-9).all()
        return keep_offspring(population, count, rng)

    model = small(name, survival=check, **params).fit(*data)
    assert seen == kinds | {"copy"} and (model.history_["copies"][1:] >= 1).all()
    assert np.array_equal(model.semantics_, small(name, **params).fit(*data).semantics_)


def test_origins_outlast_a_checkpoint(data, scratch):
    def origins(*stops, **saving):
        def select(population, count, rng):
            seen.append((population.operators.tolist(), population.parents.tolist()))
            return rng.integers(len(population), size=count)

        seen = []
        for stop in stops:
            small("gsgp", selection=select, generations=stop).fit(*data, **saving)
        return seen

    whole = origins(4)
    assert whole[0] == (["initial"] * 30, [[-1, -1]] * 30) != whole[2]
    assert origins(2, 4, checkpoint="run") == whole


def test_a_custom_offsprings_parents_are_those_in_its_recipe(data):
    def blend(breeding):
        if breeding.generation == 2:
            assert set(breeding.operators) == {"custom"}
            assert (breeding.parents == [5, 2]).all()
            breeding.record("checked", 1)
        breeding.select()
        return 0.5 * (breeding.parent(5) + breeding.parent(5) * breeding.parent(2))

    model = small("gsgp", custom_operator=blend, custom_rate=1, elites=0, generations=2)
    assert model.fit(*data).history_["checked"][2] == 1


@pytest.mark.parametrize(("givers", "parents"), [([6], [6, -1]), ([4, 6], [4, 6]), ([], [-1, -1])])
def test_a_slim_offsprings_parents_are_those_whose_blocks_it_has(givers, parents, data):
    def take(breeding):
        if breeding.generation == 2:
            assert (breeding.parents == parents).all()
            breeding.record("checked", 1)
        seen = {i: breeding.blocks(i) for i in (2, 4, 6)}
        return [block for i in givers for block in seen[i]] + [breeding.random_tree()]

    model = small("slim-published", custom_operator=take, custom_rate=1, elites=0, generations=2)
    assert model.fit(*data).history_["checked"][2] == 1


@pytest.mark.parametrize("name", BREEDERS)
@pytest.mark.parametrize("hook", ["selection", "survival"])
def test_under_linear_scaling_a_hooks_semantics_have_its_errors(name, hook, data):
    def choose(population, count, rng):
        own = np.sqrt(np.mean((population.semantics - population.target) ** 2, axis=1))
        assert own == pytest.approx(population.errors)
        return rng.integers(len(population), size=count)

    def watch(progress):
        own = np.sqrt(np.mean((progress.population - data[1]) ** 2, axis=1))
        assert own.min() == pytest.approx(progress.train_error)

    small(name, linear_scaling=True, generations=5, **{hook: choose}).fit(*data, callback=watch)


@pytest.mark.parametrize("scaling", [False, True])
def test_a_hook_evaluates_a_recipe_on_rows_of_its_own(scaling):
    X, y = messy_table(60)

    def check(breeding):
        best = breeding.parent(int(breeding.errors.argmin()))
        recipe = best + abs(breeding.random_tree()) ** 1.5
        own = breeding.evaluate(recipe, X[::-2])
        assert own == pytest.approx(breeding.evaluate(recipe)[::-2])
        assert breeding.evaluate(best, X) == pytest.approx(
            breeding.population[breeding.errors.argmin()]
        )
        with pytest.raises(ValueError, match="feature names"):
            breeding.evaluate(recipe, X[["size"]])
        return recipe

    params = {"population_size": 4, "generations": 3, "linear_scaling": scaling}
    small("gsgp", custom_operator=check, custom_rate=1, **params).fit(X, y)


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        *((lambda a, n=n: a**n,) * 2 for n in (0, 1, 2, 3, 7, -2)),
        (lambda a: 2**a, lambda a: 2**a),
        (abs, abs),
        (lambda a: a**0.5, lambda a: abs(a) ** 0.5),
        (lambda a: a**a, lambda a: abs(a) ** a),
    ],
)
def test_powers_and_abs_of_recipes(formula, plain, data, scratch):
    X, y = data
    params = {"population_size": 1, "generations": 0, "scale": False, "dispersion": 0}
    model = small("gsgp", init=lambda breeding, _: [formula(breeding.input(0))], **params)
    model.fit(X, y).save("model")
    assert semgp.load("model").predict(X) == pytest.approx(plain(X[:, 0]))

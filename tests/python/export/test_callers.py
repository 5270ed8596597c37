"""Every caller gets the same answer, on drawn tables with every kind of column and dirty cell.

Native callers and spreadsheets differ in two ways alone. They fold ASCII spaces, but take any other
spelling of a level for an unknown one. And they refuse a gap in a column that had none.
"""

import datetime
import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import sympy
from openpyxl.utils.datetime import WINDOWS_EPOCH

import semgp
from semgp import _core, _export
from support import as_exported, boosted, compiled, exported

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

JOBS = ["nurse", "head  cook", "Zürich", 'a "b", */', "=c"]
NEW_ROWS = 14
METHODS = {
    "boosted": ["--generations", 12],
    "counts": ["--generations", 6, "--loss", "poisson"],
    "two classes": ["--generations", 6, "--classify"],
    "three classes": ["--generations", 6, "--classify"],
    "gsgp": ["--method", "gsgp", "--generations", 4],
    "gp": ["--method", "gp", "--generations", 9],
    "slim": ["--method", "slim", "--generations", 37, "--max-nodes", 90],
    "law": ["--method", "law", "--generations", 1],
    "knn": ["--method", "knn"],
    "rvm": ["--method", "rvm", "--generations", 9, "--set", "form=offsets"],
}
FORMULAS, WITH_ROWS = list(METHODS)[:-2], list(METHODS)[-2:]
TEXTS = ["job", "shop"]


def clean_table(random, rows):
    start = pd.Timestamp("1995-01-01")
    return pd.DataFrame(
        {
            "size": random.lognormal(3, 1, rows).round(3),
            "depth": np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows).round(3)),
            "job": random.choice([*JOBS, None], rows),
            "shop": [f"s{k}" for k in random.integers(25, size=rows)],
            "day": start + pd.to_timedelta(random.integers(4000, size=rows), "D"),
            "at": random.integers(1440, size=rows) / 1440,
            "open": random.random(rows) < 0.5,
            "paid": random.choice([True, False, None], rows),
        }
    )


def target_of(X, method):
    y = X["size"] / 9 + 4 * X["depth"].fillna(3) + 5 * (X["job"] == JOBS[1]) + 6 * X["open"] + 30
    y += X["day"].dt.year - 2000 + 9 * X["at"] + 4 * X["paid"].fillna(2).astype(float)
    y += X["shop"].str[1:].astype(int) % 5 * (method not in ("slim", "law"))
    return pd.qcut(y, 2 if "two" in method else 3, labels=False) if "classes" in method else y


def spread_of(model):
    return 1 if model._model.classes else _core.summary_of(model._model)["target_spread"]


def as_typed(X, random):
    """The same values, as people write them."""

    def spelt(value, *spellings):
        return random.choice(["", "NA"]) if pd.isna(value) else random.choice(spellings)

    def clock(day):
        return f"{round(day * 1440) // 60:02}:{round(day * 1440) % 60:02}"

    return X.assign(
        size=[spelt(x, f"{x}", f" {x} ", f"{x:e}") for x in X["size"]],
        depth=[random.choice(["-999", "", "NA"]) if np.isnan(x) else f"{x}" for x in X["depth"]],
        job=[spelt(job, f"{job}", f"{job} ", f" {job}".replace("  ", " ")) for job in X["job"]],
        day=[d.strftime(random.choice(["%d/%m/%Y", "%d/%m/%y", "%d-%b-%y"])) for d in X["day"]],
        at=X["at"].map(clock),
        open=X["open"].astype(str),
        paid=[spelt(paid, f"{paid}", f"{paid}".upper()) for paid in X["paid"]],
    )


@pytest.fixture(params=[(method, seed) for method in METHODS for seed in range(2)], ids=str)
def case(request, cli):
    """A method and its model; new rows, clean and as typed; and what `predict` gives for them."""
    method, seed = request.param
    random = np.random.default_rng([seed, len(method)])
    X, new = clean_table(random, 250), clean_table(random, NEW_ROWS)
    as_typed(X, random).assign(y=target_of(X, method)).to_csv("t.csv", index=False)
    status, _, notices = cli(
        "fit", "t.csv", "--na=-999", "--seed", seed, "-o", "m", *METHODS[method]
    )
    assert status == 0, notices
    new.loc[0, "job"], new.loc[1, "shop"], new.loc[2, "size"] = "unseen", "unseen", 9999.0
    model = semgp.load("m")
    texts = [
        "text" if name in model.used_features_ or method in WITH_ROWS else "left out"
        for name in TEXTS
    ]
    kinds = ["number", "number", *texts, "date", "time", "number", "number"]
    assert model.columns_["kind"].tolist() == kinds
    return method, model, new, as_typed(new, random), model.predict(new)


def native_rows(new, code_of):
    """Gaps in `depth` come as the code that training had."""
    days = (new["day"] - pd.Timestamp(0)).dt.days
    rows = new.assign(day=days, paid=new["paid"].astype(float), depth=new["depth"].fillna(-999))
    return rows.assign(**{name: code_of(name) for name in TEXTS})


def test_python_its_exports_and_the_command_line_agree(case, cli):
    method, model, new, typed, expected = case
    assert np.array_equal(model.predict(typed), expected, equal_nan=True)
    # What Python alone forgives: other forms of a level, and a gap in a column that had none.
    typed.loc[3:5, "job"], typed.loc[6, "size"] = ["ZU\u0308RICH", "head\u00a0cook", "Nurse"], ""
    new.loc[3:5, "job"], new.loc[6, "size"] = ["Zürich", "head  cook", "nurse"], np.nan
    expected = pytest.approx(model.predict(new), rel=1e-10, nan_ok=True)
    assert model.predict(typed) == expected
    typed.iloc[:, ::-1].to_csv("new.csv", index=False)
    assert (
        pd.read_csv(io.StringIO(cli("predict", "m", "new.csv")[1]))["prediction"].tolist()
        == expected
    )
    expected = as_exported(model, model.predict(new), spread_of(model), rel=1e-10)
    for language in ("python", "numpy") * (method in FORMULAS):
        module = exported(model, language)
        for rows in (new, typed.iloc[:, ::-1], typed.to_numpy().tolist()):
            assert list(module["predict"](rows)) == expected
        if "classes" in method:
            chances = as_exported(model, model.predict_proba(new), 1)
            assert np.array(module["predict_proba"](typed)) == chances


def test_cpp_c_and_the_lowered_graph_agree(case, scratch, request):
    method, model, new, typed, expected = case
    if method in FORMULAS:
        library = compiled(model, scratch)

        def code_of(name):
            return [
                library.semgp_level_code(list(new).index(name), t.encode()) for t in typed[name]
            ]

        rows = np.ascontiguousarray(native_rows(new, code_of), float)
        assert [library.semgp_predict(row.ctypes) for row in rows] == as_exported(
            model, expected, spread_of(model), rel=1e-10
        )
        outputs = model.predict_proba(new).ravel() if "classes" in method else expected
        flat, cells = _core.lowered(model._model), model._rows_of(new)
        assert _core.scores_of(flat, cells, 1) == as_exported(
            model, outputs, spread_of(model), rel=1e-12
        )
        rows[0, [list(new).index(name) for name in model.used_features_]] = np.nan
        takes_gaps = model.columns_["gaps"][model.used_features_].all() and method != "law"
        assert np.isnan(library.semgp_predict(rows[0].ctypes)) != takes_gaps
    program = request.getfixturevalue("cpp_examples") / "predict_file"
    for row, value in zip(native_rows(new, typed.get).to_numpy(), expected, strict=True):
        cells = [cell if isinstance(cell, str) else repr(float(cell)) for cell in row]
        found = float(subprocess.check_output([program, "m", *cells]))
        assert np.array_equal(found, value, equal_nan=True)


@pytest.mark.parametrize("estimator", [semgp.BoostedGSGPRegressor, semgp.SLIMRegressor])
def test_all_agree_on_digits_that_were_tried_both_ways_and_on_stored_dates(estimator, cli, scratch):
    random = np.random.default_rng(0)
    shop, at, day = random.integers([6, 2400, 900], size=(400, 3)).T
    days = pd.Timestamp("1999-01-01") + pd.to_timedelta(day, "D")
    X = pd.DataFrame(
        {
            "shop": (100 + shop).astype(str),
            "at": [f"{each:04}" for each in at],
            "day": days.strftime("%b %d, %y %I:%M %p"),
        }
    )
    y = np.array([9, 0, 7, 1, 8, 3])[shop] + at / 300 + day / 100
    model = estimator(generations=60, random_state=0).fit(X[:380], y[:380])
    assert model.columns_["kind"].tolist() == ["text", "number", "date"]
    assert model.used_features_ == list(X)
    new, expected = X[380:], pytest.approx(model.predict(X[380:]), rel=1e-10)
    assert model.predict(new.assign(shop=100 + shop[380:], at=at[380:], day=days[380:])) == expected
    model.save("m")
    new.to_csv("new.csv", index=False)
    assert list(map(float, cli("predict", "m", "new.csv")[1].split()[1:])) == expected
    expected = as_exported(model, model.predict(new), y.std(), rel=1e-10)
    for language in ("python", "numpy"):
        assert list(exported(model, language)["predict"](new)) == expected
    library = compiled(model, scratch)
    codes = [library.semgp_level_code(0, name.encode()) for name in new["shop"]]
    rows = np.c_[codes, at[380:], (days[380:] - pd.Timestamp(0)).days].astype(float)
    assert [library.semgp_predict(row.ctypes) for row in rows] == expected


def in_libreoffice(formulas, rows, epoch):
    """The value of each formula on each row, which gets a sheet of its own."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    book = openpyxl.Workbook()
    book.epoch, results = epoch, book.active
    for i, row in enumerate(rows):
        sheet = book.create_sheet(f"row{i}")
        for j, value in enumerate([*row, *formulas]):
            cell = sheet.cell(2, j + 1, value)
            cell.data_type = "s" if j < len(row) and isinstance(value, str) else cell.data_type
            if j >= len(row):
                results.cell(i + 1, j + 1 - len(row), f"={sheet.title}!{cell.coordinate}")
                results.cell(i + 1, j + 1 - len(row)).number_format = "0.000000000000E+00"
    book.save("book.xlsx")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "csv", "book.xlsx"], check=True
    )
    return pd.read_csv("book.csv", header=None).apply(pd.to_numeric, errors="coerce").to_numpy().T


@pytest.mark.parametrize("first_year", [1900, 1904])
def test_a_spreadsheet_agrees(first_year, cli):
    random = np.random.default_rng(first_year)
    X, new = (clean_table(random, rows).drop(columns="shop") for rows in (250, 30))
    y = target_of(X.assign(shop="s0"), "slim")
    as_typed(X, random).assign(y=y).to_csv("t.csv", index=False)
    models = []
    for method in ("slim", "law", "gp", "counts"):
        cli("fit", "t.csv", "--na=-999", "--seed", 0, "-o", "m", *METHODS[method])
        models.append(semgp.load("m"))
    models[-1] = models[-1].compress(X, 3)
    assert set(models[0].used_features_) == set(X)

    new.loc[0, "job"], new.loc[1, "size"] = "unseen", np.nan
    cells = new.astype(object).where(new.notna(), None).assign(job=as_typed(new, random)["job"])
    cells.loc[2:9, "size"] = new["size"][2:10].astype(str)
    cells.loc[10:, "depth"] = new["depth"][10:].fillna(-999)
    new.loc[2:4, "depth"], cells.loc[2:4, "depth"] = np.nan, ["N/A", " null", "?"]
    epoch = datetime.datetime(1904, 1, 1) if first_year == 1904 else datetime.datetime(1899, 12, 30)
    formulas = [_export.to_spreadsheet(model._model) for model in models]
    found = in_libreoffice(formulas, cells.to_numpy().tolist(), epoch)
    for model, values in zip(models, found, strict=True):
        expected = model.predict(new)
        expected[1] = np.nan if "size" in model.used_features_ else expected[1]
        assert values == as_exported(model, expected, y.std(), rel=1e-9)


def test_a_spreadsheet_reads_a_unit_and_a_code_that_lost_its_zeros(scratch):
    random = np.random.default_rng(0)
    size, share, part = random.integers(1, 99, (3, 200))
    X = pd.DataFrame(
        {
            "part": pd.Categorical(np.array(["00456", "0789", "12"])[part % 3]),
            "size": [f"{each} cc" for each in size],
            "share": [f"{each}%" for each in share],
        }
    )
    y = np.array([0, 90, 30])[part % 3] + size + share
    model = semgp.SLIMRegressor(generations=60, random_state=0).fit(X, y)
    rows = [[456, "10 cc", "20%"], [789, 10, 0.2], ["0789", "10cc", 0.2], [12, 10, 0.2]]
    [found] = in_libreoffice([_export.to_spreadsheet(model._model)], rows, WINDOWS_EPOCH)
    assert found == pytest.approx(model.predict(pd.DataFrame(rows, columns=list(X))), rel=1e-9)
    assert found == pytest.approx([30, 120, 120, 60], abs=1)


def test_every_export_tells_a_gap_from_unknown_text_and_keeps_slopes_and_bounds(scratch):
    random = np.random.default_rng(0)
    shop, x = random.integers(13, size=1500), random.uniform(-1, 1, 1500)
    X = pd.DataFrame({"shop": [f"s{k}" if k else None for k in shop], "x": x})
    y = np.r_[3, random.normal(size=12)][shop] + np.resize([3, -3], 13)[shop] * x
    y = np.exp(y / 4 + random.normal(0, 0.01, 1500))
    # Weak gates leave the work to the tables, and a log link has both bounds.
    model = boosted(generations=30, loss="gamma", max_gates=1, learning_rate=0.02)
    model = model.fit(X, y).compress(X, 2)
    tables = [table for name, table in exported(model).items() if name.startswith("TABLE")]
    assert [len(table) for table in tables] == [14, 14]  # an effect and a slope

    shops = [None, "new", *(f"s{k}" for k in range(1, 7))]
    new = pd.DataFrame({"shop": shops * 3, "x": np.repeat([0, 2, -2], 8)})
    predicted = model.predict(new)
    assert predicted[0] > 1.5 * predicted[1]
    assert (predicted.min(), predicted.max()) == pytest.approx((y.min(), y.max()))
    expected = as_exported(model, predicted, y.std())
    for language in ("python", "numpy"):
        assert list(exported(model, language)["predict"](new)) == expected
    library = compiled(model, scratch)
    codes = [library.semgp_level_code(0, name.encode()) for name in new["shop"].fillna("")]
    rows = np.c_[codes, new["x"]]
    assert [library.semgp_predict(row.ctypes) for row in rows] == expected
    rows[1, 0] = library.semgp_level_code_strict(0, b"new")
    assert np.isnan(library.semgp_predict(rows[1].ctypes))

    places = np.nan_to_num(codes, nan=-1).astype(int)
    values = {"x": new["x"].to_numpy()}
    values |= {"shop effect" + "'" * k: np.take(table, places) for k, table in enumerate(tables)}
    for formula in (model.to_sympy(), sympy.sympify(_export.to_text(model._model))):
        cells = [{s: float(values[s.name][i]) for s in formula.free_symbols} for i in new.index]
        assert [float(formula.xreplace(each)) for each in cells] == expected
    assert "shop effect'" in "".join(_export.legend_of(model._model))

    cells = new.astype(object).where(new.notna(), None).to_numpy().tolist()
    [found] = in_libreoffice([_export.to_spreadsheet(model._model)], cells, WINDOWS_EPOCH)
    assert found == expected


def test_a_formula_keeps_to_excels_limits(data):
    lengths = []
    for terms in range(4, 200, 2):
        model = semgp.BoostedGSGPRegressor(generations=9, random_state=0).fit(*data)
        try:
            lengths.append(len(_export.to_spreadsheet(model.compress(data[0], terms)._model)))
        except ValueError as error:
            assert "8,192 characters): compress it" in str(error)
            break
    assert 5000 < max(lengths) <= 8192 and len(lengths) < 90
    levels = pd.DataFrame({"note": ["a" * 300, "a" * 301] * 20})
    formula = _export.to_spreadsheet(semgp.SLIMRegressor().fit(levels, [0, 1] * 20)._model)
    assert "a" * 100 in formula and "a" * 256 not in formula

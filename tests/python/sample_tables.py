"""The tables that the samples are fitted to. It runs under every release."""

import numpy as np
import pandas as pd


def curve(random, rows):
    a, b = random.uniform(0.5, 3, (2, rows)).round(3)
    y = 40 + 3 * a + 5 * np.sin(a * b) + 4 * np.abs(a - b) / (0.3 + b)
    y += random.normal(0, 0.05, rows)
    grade = np.digitize(np.abs(a - 1.75) + np.abs(b - 1.75), [1, 1.5])
    decay = (5 * np.exp(-0.8 * a) + 0.3) * random.normal(1, 0.03, rows)
    table = pd.DataFrame({"a": a, "b": b, "y": y.round(3), "product": (2.5 * a * b).round(7)})
    return table.assign(
        knotty=(y + 2 * b * np.cos(4 * a) + 2 * np.sin(5 * b)).round(3),
        decay=decay.round(4),
        grade=np.array([-1, 2, 10])[grade],
        high=a > b,
        word=np.array(["low", "007", "très haut"])[grade],
        turn=random.permutation(rows),
        batch=random.randint(10, size=rows),
    )


def days(random, rows):
    since = random.randint(900, size=rows)
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(since, "D")
    return pd.DataFrame({"day": day, "y": (since / 100 + np.sin(since / 58)).round(3)})


def zoned_times(random, rows, offsets):
    hours = random.randint(24 * 20, size=rows)
    times = pd.Timestamp("2022-03-17") + pd.to_timedelta(hours, "h")
    return times.strftime("%Y-%m-%dT%H:%M") + random.choice(offsets, rows), np.sin(hours / 3.82)


def sales(random, rows, offsets):
    """Years on both sides of 69, where POSIX turns the century."""
    years = random.permutation(62 + np.arange(rows) % 14)
    sold = [f"{random.randint(13, 29)}/{random.randint(1, 13):02}/{year}" for year in years]
    seen, daily = zoned_times(random, rows, offsets)
    return pd.DataFrame({"sold": sold, "seen": seen, "y": (years / 3 + 3 * daily).round(3)})


def log(random, rows):
    """Gaps under two codes, and dates that don't show their order."""
    depth, (day, month) = random.uniform(1, 9, rows).round(2), random.randint(1, 13, (2, rows))
    kind = random.choice(["oak", "ash", "lost"], rows)
    depth[1::4] = -999
    y = np.where(depth < 0, 9, depth / 2) + month / 2 + 3 * (kind == "lost")
    dates = [f"{d:02}/{m:02}/2021" for d, m in zip(day, month, strict=True)]
    return pd.DataFrame({"depth": depth, "kind": kind, "day": dates, "y": y.round(3)})


def shifts(random, rows, offsets):
    table, minutes = log(random, rows), random.randint(24 * 60, size=rows)
    seen, daily = zoned_times(random, rows, offsets)
    y = (table.pop("y") + minutes / 200 + 3 * daily).round(3)
    return table.assign(start=[f"{m // 60:02}:{m % 60:02}" for m in minutes], seen=seen, y=y)


def woods(random, kinds):
    size = random.uniform(1, 3, len(kinds)).round(2)
    effects = [{"oak": 0, "ash": 2}.get(kind, 9) for kind in kinds]
    return pd.DataFrame({"kind": kinds, "size": size, "y": (size + effects).round(2)})


def stalls(random):
    stall, price = random.permutation(np.arange(80) % 16), random.uniform(size=80).round(2)
    y = 2 * random.normal(size=16)[stall] + 3 * np.sin(4 * price) + random.normal(0, 0.3, 80)
    return pd.DataFrame({"stall": [f"s{k}" for k in stall], "price": price, "y": y.round(2)})


def wide(random):
    """So many columns that boosting scores them, and has not ended its ridge path at once."""
    X = random.randint(10, size=(20, 66))
    return pd.DataFrame(X).add_prefix("c").assign(y=50 * (X[:, 0] > 4) + 2 * X[:, 1])


def tables():
    random = np.random.RandomState(0)
    rows, seasons = curve(random, 40), ["+01:00", "+02:00"]
    return {
        "curve.csv": rows,
        "curve-start.csv": rows[["a", "b", "y"]][:25],
        "curve-new.csv": curve(random, 12),
        "hundred.csv": curve(random, 100)[["a", "b", "y"]],
        "days.csv": days(random, 30),
        "days-new.csv": days(random, 8),
        "sales.csv": sales(random, 42, seasons),
        "sales-new.csv": sales(random, 14, [*seasons, "+09:00"]),
        "log.csv": log(random, 40),
        "log-new.csv": log(random, 10),
        "shifts.csv": shifts(random, 40, ["+02:00"]),
        "shifts-new.csv": shifts(random, 10, ["+02:00", "-05:00"]),
        "woods.csv": woods(random, ["oak", "ash"] * 18 + ["elm", "yew", "fir", "box"]),
        "woods-new.csv": woods(random, ["oak", "ash", "elm", "box", "teak"]),
        "stalls.csv": stalls(random),
        "wide.csv": wide(random),
    }

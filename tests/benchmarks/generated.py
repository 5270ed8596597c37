"""The error on tables that nobody chose, over that of the better of two peers."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from timing import geometric_mean

import semgp

sys.path.append(str(Path(__file__).parents[1] / "python"))
import generated_options
import generated_tables as tables

FIRST_SEED = 1000  # the engine was developed on those below
SLOW_METHOD_CELLS = 6000


def ratios_of(seed):
    table, fixed = tables.generate(seed), {"random_state": 0, "n_jobs": 1}
    make = semgp.BoostedGSGPClassifier if table.has_classes else semgp.BoostedGSGPRegressor
    runs = {"boosted GSGP": (make, table, [tables.linear_peer, tables.boosting_peer])}
    if not table.has_classes and table.X.size <= SLOW_METHOD_CELLS:
        simple = [tables.mean_peer, tables.linear_peer]
        runs["SLIM"] = semgp.SLIMRegressor, table, simple
        runs["SLIM within the range"] = semgp.SLIMRegressor, tables.within_range(table), simple
        runs["GSGP"] = semgp.GSGPRegressor, table, [tables.mean_peer]
    return {
        name: (tables.error_ratio(make(**fixed), rows, peers), seed, table.kind)
        for name, (make, rows, peers) in runs.items()
    }


def compare(options):
    """Generated tables: error over the better peer's"""
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(ratios_of, range(FIRST_SEED, FIRST_SEED + options.tables)))
    for name in max(results, key=len):
        found = sorted((result[name] for result in results if name in result), reverse=True)
        ratios = np.array([ratio for ratio, _, _ in found])
        print(f"{name}: of {len(ratios)}, {sum(ratios > 1.25)} over 1.25, {sum(ratios > 2)} over 2")
        print(f"  geometric mean {geometric_mean(ratios):.3f}")
        for ratio, seed, kind in found[:5]:
            print(f"  {ratio:.2f} seed {seed}: {kind}")


def relations_of(seed):
    case = generated_options.draw_case(seed)
    return generated_options.broken_relations(case), seed, case.kind


def cross_options(options):
    """Generated tables with options: the fits that break a relation"""
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(relations_of, range(FIRST_SEED, FIRST_SEED + options.tables)))
    broken = [result for result in results if result[0]]
    print(f"of {len(results)}, {len(broken)} break a relation")
    for faults, seed, kind in broken:
        print(f"  seed {seed}: {', '.join(faults)}: {kind}")

"""The benchmarks behind docs/performance.md. Run them on an idle machine."""

import argparse

import baseline
import generated
import hooks
import laws
import native
import peers
import ranks
import real_tables
import release
import scale
import speed
import surrogates
import usage
from threadpoolctl import threadpool_limits

import semgp

SECTIONS = {
    "baseline": baseline.compare,
    "threads": baseline.threads,
    "release-boosted": release.boosted,
    "release-slim": release.slim,
    "release-presets": release.presets,
    "hooks": hooks.compare,
    "libraries": peers.gp_libraries,
    "neighbors": peers.neighbors,
    "single": speed.single_precision,
    "long": speed.long_data,
    "folded": speed.folded_rows,
    "slim": speed.published_slim,
    "going-on": speed.going_on,
    "deadline": speed.deadlines,
    "compress": usage.compression,
    "gradient": usage.gradients,
    "ranks": ranks.compare,
    "export": usage.compiling,
    "start": usage.start_up,
    "reading": usage.reading,
    "report": usage.grid_report,
    "tables": real_tables.compare,
    "generated": generated.compare,
    "options": generated.cross_options,
    "prices": real_tables.prices,
    "surrogates": surrogates.compare,
    "laws": laws.compare,
    "scaling": scale.scaling,
    "memory": scale.memory,
    "predict": scale.predict,
    "native": native.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    add("--baseline", metavar="COMMAND", help="a GSGP program to race: see docs/performance.md")
    add("--native", metavar="PROGRAM", help="the build's semgp_benchmark")
    add("--latency", metavar="PROGRAM", help="the build's semgp_latency")
    add("--release", metavar="FOLDER", help="an earlier release, as `make bench` installs it")
    add("--pairs", type=int, default=9, help="paired runs behind each median (default: 9)")
    add("--laws", metavar="FILE", help="a table like laws.csv, in its place")
    add("--tables", type=int, default=1000, help="how many to generate (default: 1000)")
    add(
        "--plot",
        metavar="FILE",
        help="the scaling plot; the other plots go beside it",
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    semgp.show_config()
    for name in options.sections or SECTIONS:
        print(f"\n## {SECTIONS[name].__doc__}", flush=True)
        with threadpool_limits(1, "blas"):
            SECTIONS[name](options)

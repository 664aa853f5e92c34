"""Measure a real panel. Each part starts its own, on loopback, with scripted agents and a temporary data folder."""

import argparse
import json
from dataclasses import asdict
from functools import partial

from benchmarks import (
    basics,
    browser,
    calls,
    chaos,
    checks,
    cluster_chaos,
    installs,
    load,
    merging,
    peers,
    real_clis,
    report,
    scale,
    search,
    stock,
    sweep,
)
from tests.support.programs import CHECKOUT

PAGE = CHECKOUT / "docs" / "performance.md"
MODULES = (
    *(basics, peers, calls, load, merging, checks, installs, real_clis),
    *(scale, search, sweep, browser, chaos, cluster_chaos, stock),
)
PARTS = {module.__name__.rpartition(".")[2]: module.measure for module in MODULES}
SMALL_PARTS = ("checks", "installs", "cluster_chaos")
ROWS_IN_DOCS = {"sweep": 20}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the Markdown tables")
    parser.add_argument("--write-docs", action="store_true", help="also replace these parts' tables in the docs")
    parser.add_argument("--seed", type=int, default=1, help="for the chaos run")
    parser.add_argument("--small", action="store_true", help=f"only try out {', '.join(SMALL_PARTS)}, on little data")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")

    parts = PARTS | {"chaos": partial(chaos.measure, options.seed)}
    parts["cluster_chaos"] = partial(cluster_chaos.measure, options.seed)
    if options.small:
        parts |= {name: partial(parts[name], small=True) for name in SMALL_PARTS}
    results = {}
    for name in options.parts or parts:
        figures = list(parts[name]())
        results[name] = [asdict(figure) | {"missed": figure.missed} for figure in figures]
        if not options.json:
            print(f"## {name}\n\n{report.table(figures)}\n", flush=True)
        if options.write_docs:
            page = report.with_table(PAGE.read_text(encoding="utf-8"), name, figures[: ROWS_IN_DOCS.get(name)])
            PAGE.write_text(page, encoding="utf-8")
    if options.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()

"""Measure pgmpy-ldbn beside its peers, and write the tables and figures into docs/benchmarks.md."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.papers.page import as_markdown, replace_section
from benchmarks.peers.accuracy import null, recovery
from benchmarks.peers.convergence import convergence
from benchmarks.peers.features import features
from benchmarks.peers.field import placebo, planted
from benchmarks.peers.forecast import forecast
from benchmarks.peers.measuring import hardware
from benchmarks.peers.plan import OURS, QUICK, TREES, Plan, progress
from benchmarks.peers.rivals import PEERS
from benchmarks.peers.scale import scale
from benchmarks.peers.scenarios import NETWORKS, NO_NETWORK
from benchmarks.peers.sensitivity import sensitivity
from benchmarks.peers.speed import speed
from benchmarks.peers.surveys import FILES

ROOT = Path(__file__).parents[2]
ON_REAL_SURVEYS = (placebo, planted, forecast, convergence)
UNCACHED = (scale, features)
SECTIONS = {
    run.__name__: run for run in (recovery, null, *ON_REAL_SURVEYS, sensitivity, speed, *UNCACHED)
}
LEARNERS = (OURS, *PEERS, TREES)
SURVEYS = (*FILES, *NETWORKS, *NO_NETWORK)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"all by default: {', '.join(SECTIONS)}")
    add("--quick", action="store_true", help="one seed and small sizes; docs/ is left alone")
    add("--data", type=Path, metavar="FOLDER", help="the real surveys")
    add("--cache", type=Path, metavar="FOLDER", help="of results (default: .benchmark_cache)")
    for option, choices in (("--learner", LEARNERS), ("--survey", SURVEYS)):
        text = f"run only this one, and read the rest from the cache: {'; '.join(choices)}"
        add(option, action="append", default=[], choices=choices, metavar="NAME", help=text)
    add("--repeats", type=int, metavar="N", help="on real surveys and in sensitivity (default: 2)")
    add("--seeds", type=int, metavar="N", help="in recovery and null (default: 6)")
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no section {name!r}; choose from {', '.join(SECTIONS)}")
    for file in FILES.values() if arguments.data else ():
        if not (arguments.data / file).exists():
            parser.error(f"{arguments.data} has no {file}")
    options = {name: getattr(arguments, name) for name in ("data", "cache", "repeats", "seeds")}
    given = {name: value for name, value in options.items() if value is not None}
    for name in ("repeats", "seeds"):
        if given.get(name, 1) < 1:
            parser.error(f"--{name} must be at least 1")

    plan = (QUICK if arguments.quick else Plan())._replace(
        learners=tuple(arguments.learner), surveys=tuple(arguments.survey), **given
    )
    folder, machine = ROOT / ("results" if arguments.quick else "docs"), hardware()
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for name in arguments.sections or SECTIONS:
        print(f"## {name}", flush=True)
        if SECTIONS[name] in ON_REAL_SURVEYS and plan.data is None:
            progress("skipped: pass --data FOLDER")
            continue
        if SECTIONS[name] in UNCACHED and not plan.covers(OURS):
            progress(f"skipped: it measures only {OURS}")
            continue
        if (section := SECTIONS[name](plan)) is None:
            continue
        parts = list(map(as_markdown, section.tables))
        if section.figure is not None:
            section.figure.savefig(folder / (image := f"figures/peers-{name}.png"), dpi=90)
            parts.append(f"![The {name} results as a plot]({image})")
        text = "\n\n".join([*parts, machine])
        print(f"\n{text}\n", flush=True)
        if not arguments.quick:
            replace_section(folder / "benchmarks.md", name, text)


if __name__ == "__main__":
    main()

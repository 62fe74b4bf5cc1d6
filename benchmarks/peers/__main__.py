"""Measure pgmpy-ldbn beside its peers, and write the tables and figures into docs/benchmarks.md."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.papers.page import as_markdown, replace_section
from benchmarks.peers.accuracy import null, recovery
from benchmarks.peers.features import features
from benchmarks.peers.forecast import LAST_TRAINING_STEP, forecast
from benchmarks.peers.measuring import hardware
from benchmarks.peers.plan import QUICK, Plan
from benchmarks.peers.scale import scale
from benchmarks.peers.speed import speed

ROOT = Path(__file__).parents[2]
SECTIONS = {run.__name__: run for run in (recovery, null, forecast, speed, scale, features)}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"all by default: {', '.join(SECTIONS)}")
    add("--quick", action="store_true", help="one seed and small sizes; docs/ is left alone")
    add("--data", type=Path, metavar="FOLDER", help="the real surveys, for forecast")
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no section {name!r}; choose from {', '.join(SECTIONS)}")
    for name in LAST_TRAINING_STEP if arguments.data else ():
        if not (arguments.data / name / "tidy.csv").exists():
            parser.error(f"{arguments.data} has no {name}/tidy.csv")

    plan = (QUICK if arguments.quick else Plan())._replace(data=arguments.data)
    folder, machine = ROOT / ("results" if arguments.quick else "docs"), hardware()
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for name in arguments.sections or SECTIONS:
        print(f"## {name}", flush=True)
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

"""Rerun the papers' experiments, and write their tables and figures into docs/papers.md."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.papers import complete, steps, timing, trophic
from benchmarks.papers.page import as_markdown, replace_section
from benchmarks.papers.study import Study

ROOT = Path(__file__).parents[2]
SECTIONS = {
    "parameters": steps.parameters,
    "structure": steps.structure,
    "complete": complete.complete,
    "knowledge": complete.knowledge,
    "strengths": complete.strengths,
    "frequencies": complete.frequencies,
    "blocks": trophic.blocks,
    "alaska": trophic.alaska,
    "timing": timing.timing,
}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"all by default: {', '.join(SECTIONS)}")
    parser.add_argument(
        "--quick", action="store_true", help="few repeats; figures go to results/, not to docs/"
    )
    parser.add_argument("--jobs", type=int, default=1, help="fits at once; -1 uses all cores")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")

    study = Study(arguments.quick, arguments.jobs)
    figures = ROOT / ("results" if study.quick else "docs") / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    for name in arguments.sections or SECTIONS:
        tables, figure = SECTIONS[name](study)
        text = "\n\n".join(map(as_markdown, tables))
        print(f"## {name}\n\n{text}\n", flush=True)
        if figure is not None:
            figure.savefig(figures / f"papers-{name}.png", dpi=90)
        if not study.quick:
            replace_section(ROOT / "docs" / "papers.md", name, text)


if __name__ == "__main__":
    main()

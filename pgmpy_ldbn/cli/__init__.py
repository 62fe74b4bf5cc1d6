"""The `ldbn` command. Heavy imports wait until a command runs, so that `--help` is instant."""

import argparse
import sys
import warnings
from collections.abc import Sequence

from pgmpy_ldbn.cli import learn, reading


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ldbn", description="Learn who helps and who harms whom from presence/absence data."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    learn.add_command(commands)
    return parser


def _complain(message: object) -> None:
    print("ldbn:", *reading.with_option_names(str(message)).splitlines(), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 for bad input, 2 for bad usage and 130 when interrupted."""
    args = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain(message)
            args.run(args)
    except KeyboardInterrupt:
        _complain("interrupted")
        return 130
    except (ValueError, OSError) as error:
        _complain(error)
        return 1
    return 0

"""The `ldbn` command. Heavy imports wait until a command runs, so that `--help` is instant.

A command only computes: it returns an `Outcome`, which `main` writes and prints.
"""

import argparse
import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from importlib.metadata import version
from typing import NoReturn

from pgmpy_ldbn.cli import compare, forecast, learn, output, simulate
from pgmpy_ldbn.cli.messages import complain

_COMMANDS = {"learn": learn, "simulate": simulate, "forecast": forecast, "compare": compare}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ldbn",
        description="Learn who helps and who harms whom from presence/absence data.",
        epilog="Each command has examples in its own --help.",
    )
    parser.add_argument("--version", action="version", version=version("pgmpy-ldbn"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.SUMMARY,
            description=module.DESCRIPTION,
            epilog=module.EXAMPLES,
            usage=f"%(prog)s {module.USAGE} [options]",
            prog=f"ldbn {name}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.set_defaults(run=module.run)
        module.add_options(command)
    return parser


def _compute(args: argparse.Namespace) -> output.Outcome:
    """Run the command in a thread, since compiled code and solvers do not hear Ctrl-C."""
    pool = ThreadPoolExecutor(1)
    try:
        task = pool.submit(args.run, args)
        while not wait([task], timeout=0.2).done:  # Windows cannot interrupt an endless wait
            pass
    except KeyboardInterrupt:
        complain("interrupted; nothing was written")
        os._exit(130)  # an ordinary exit would wait for the thread
    pool.shutdown()
    return task.result()


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 for bad input, 2 for bad usage and 130 when interrupted."""
    if argv is None:  # the process is ours: spare it from searching the libraries for garbage
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    argv = sys.argv[1:] if argv is None else list(argv)
    args = _parser().parse_args(argv, argparse.Namespace(argv=argv))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(message)
            outcome = _compute(args)
        output.write(outcome.files)
        output.show(outcome.text, sys.stdout)
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else error)
        return 1
    except (ValueError, MemoryError) as error:
        complain(error)
        return 1
    return 0

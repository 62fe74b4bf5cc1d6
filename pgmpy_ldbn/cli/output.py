"""A command's results reach the disk all together, or not at all."""

import argparse
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple, TextIO


class Outcome(NamedTuple):
    text: str
    files: Mapping[Path, str | None]  # in one folder; None removes an earlier run's file


def add_options(parser: argparse.ArgumentParser, metavar: str, purpose: str) -> None:
    parser.add_argument("--out", type=Path, metavar=metavar, help=purpose)
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")


def check(args: argparse.Namespace, names: Iterable[str] = ("",)) -> None:
    """Refuse, before any work, to write --out itself, or the files with these names in it."""
    if args.out is None:
        return
    inputs = [v for name, v in vars(args).items() if isinstance(v, Path) and name != "out"]
    paths = [args.out / name for name in names]
    taken = [path for path in paths if path.exists()]
    for path in taken:
        if any(map(path.samefile, inputs)):
            raise ValueError(f"{path} is an input. Choose another --out.")
        if not path.is_file():
            raise ValueError(f"{path} is not an ordinary file. Choose another --out.")
    if taken and not args.overwrite:
        raise ValueError(f"{taken[0]} exists. Pass --overwrite, or choose another --out.")
    nearest = next(folder for folder in paths[0].absolute().parents if os.path.lexists(folder))
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ValueError(
            f"Cannot write in {nearest}: {error.strerror}. Choose another --out."
        ) from None


def as_text(save: Callable[[Path], None]) -> str:
    """What `save` writes to a file."""
    with TemporaryDirectory() as folder:
        save(path := Path(folder, "text"))
        return path.read_text(encoding="utf-8")


def write(files: Mapping[Path, str | None]) -> None:
    """Write the new files aside, then swap them for the old ones. A failure undoes the swap."""
    if not files:
        return
    folder = next(iter(files)).parent
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".ldbn-", dir=folder) as aside:
        moves = [(path, Path(aside, f"old {path.name}")) for path in files if path.exists()]
        for path, text in files.items():
            if text is not None:
                (new := Path(aside, f"new {path.name}")).write_text(text, encoding="utf-8")
                moves.append((new, path))
        begun = []
        try:
            for source, target in moves:
                begun.append((source, target))
                source.replace(target)
        except BaseException:
            for source, target in reversed(begun):
                if not source.exists():
                    target.replace(source)
            raise


def show(text: str, stream: TextIO) -> None:
    """Print, even to a terminal without the characters or to a reader that has left."""
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:
        # Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

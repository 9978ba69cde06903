"""Times the same work in a plain directory, git worktree, fuse-overlayfs, kernel overlayfs and
wsfs, and prints Markdown tables of medians against the targets. Samples go to stderr."""
import argparse
import fcntl
import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

import aged
import chart
import corpus
import everyday
import far
import page
import ready
import sandbox
import scale
from places import Bench, can_mount_overlay
from report import FUSE_OVERLAY, KERNEL_OVERLAY, PLAIN, WORKTREE, WSFS, Table
from system import Failure, describe_machine, remove, run, say

GROUPS = {"main": list(everyday.WORK), "ready": list(ready.WORK), "sandbox": list(sandbox.WORK),
          "scale": list(scale.WORK), "age": list(aged.WORK), "browser": list(page.WORK),
          "far": list(far.WORK)}
COLUMNS = {"plain": PLAIN, "worktree": WORKTREE, "fuse": FUSE_OVERLAY, "kernel": KERNEL_OVERLAY}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="groups and their rows:\n" + "".join(
            f"  {group:9}{' '.join(names)}\n" for group, names in GROUPS.items()))
    parser.add_argument("rows", nargs="*", metavar="ROW", help="rows or groups (all)")
    parser.add_argument("--rounds", type=int, default=5, help="how often to measure (5)")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the main table as SVG")
    parser.add_argument("--size", type=float, default=1, help="a factor on generated work (1)")
    parser.add_argument("--prepare", action="store_true",
                        help="only make the repositories, which a first run otherwise does")
    parser.add_argument("--against", default=",".join(COLUMNS), metavar="LIST",
                        help="the columns beside wsfs (%(default)s); may be empty")
    parser.add_argument("--directory", type=Path, default=Path("/var/tmp/wsfs-bench"),
                        help="where to work and keep repositories, about 12 GB (%(default)s)")
    parser.add_argument("--corpus", type=Path, help="a Linux repository (made as DIRECTORY/linux)")
    parser.add_argument("--wsfs", type=Path, help="the program (built in build-release/)",
                        default=Path(__file__).parent.parent / "build-release/wsfs")
    options = parser.parse_args()
    options.rows = [name for word in options.rows or GROUPS for name in GROUPS.get(word, [word])]
    options.against = [name for name in options.against.split(",") if name]
    for name in set(options.rows).difference(*GROUPS.values()):
        parser.error(f"there is no row '{name}'")
    for name in set(options.against).difference(COLUMNS):
        parser.error(f"there is no column '{name}'")
    if options.rounds < 1 or options.size <= 0:
        parser.error("--rounds and --size must be above 0")
    if options.wsfs.name != "wsfs" or not options.wsfs.is_file():
        parser.error(f"{options.wsfs} is not a program named wsfs")
    return options


def isolate(scratch: Path, program: Path) -> None:
    """The user's git configuration has no say."""
    os.environ.update(PATH=f"{program.resolve().parent}:{os.environ['PATH']}",
                      WSFS_MOUNTS=str(scratch / "mounts"), GIT_CONFIG_NOSYSTEM="1",
                      GIT_CONFIG_GLOBAL=str(scratch / "gitconfig"))
    for key, value in {"user.name": "Bench", "user.email": "bench@example.com", "gc.auto": "0",
                       "init.defaultBranch": "main"}.items():
        run("git", "config", "--global", key, value)


@contextmanager
def attempt(name: str, failures: list[str]) -> Iterator[ExitStack]:
    """One failure does not cost the figures of the other rows."""
    say(f"== {name}")
    start = time.monotonic()
    try:
        with ExitStack() as stack:
            yield stack
    except (Failure, OSError) as failure:
        failures.append(f"{name}: {failure}")
        say(failures[-1])
    say(f"== {name} took {time.monotonic() - start:.0f} s")


def measure(bench: Bench, rows: list[str], picture: Path | None) -> list[str]:
    """Prints the tables, and returns what failed."""
    failures: list[str] = []
    rounds = f"{bench.rounds} interleaved round{'s' * (bench.rounds > 1)}"
    print(f"Machine: {describe_machine(bench.directory)}.\n"
          "± is half the range of the samples.", flush=True)
    if names := [name for name in everyday.WORK if name in rows]:
        table = Table()
        with attempt("main", failures):
            everyday.measure(bench, table, names)
        files = run("git", "ls-files", cwd=bench.corpus).count("\n")
        print(f"\nMedians of {rounds}, on {files:,} files.\n\n{table.by_column(bench.columns)}",
              flush=True)
        if picture:
            picture.write_text(chart.draw(table))
    for group in ready.WORK, {**sandbox.WORK, **scale.WORK, **page.WORK, **far.WORK}, aged.WORK:
        table = Table()
        for name, work in group.items():
            if name in rows:
                with attempt(name, failures) as stack:
                    work(bench, table, stack)
        if table.samples:
            print(f"\nMedians of {rounds}.\n\n{table.by_reference()}", flush=True)
    return failures


def main() -> int:
    options = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    directory = options.directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            fcntl.flock(stack.enter_context((directory / "lock").open("w")),
                        fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"another benchmark is using {directory}; wait, or give --directory")
        scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=directory))
        stack.callback(remove, scratch)
        isolate(scratch, options.wsfs)
        source = (options.corpus or directory / "linux").resolve()
        if not options.corpus and {*everyday.WORK, "four-builds", "btrfs"} & set(options.rows):
            corpus.kept(source, corpus.linux)
        columns = [column for name, column in COLUMNS.items() if name in options.against] + [WSFS]
        bench = Bench(source, directory, scratch, columns, options.rounds, options.size)
        if options.prepare:
            scale.prepare(bench)
            ready.Project(bench)
            return 0
        if KERNEL_OVERLAY in columns and not can_mount_overlay(bench):
            columns.remove(KERNEL_OVERLAY)
        failures = measure(bench, options.rows, options.chart)
    for failure in failures:
        print(f"\nFailed: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

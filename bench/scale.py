"""What could grow faster than the job."""
import json
import os
import random
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import corpus
from everyday import FIND, clean_checkout
from places import Bench, Workspace, Worktree, first_fork, first_workspace, in_turn, opened
from report import FUSE_OVERLAY, PLAIN, WORKTREE, WSFS, Row, Table
from system import MB, Word, cache, disk_use, expect, memory, remove, run, timed


def generated(bench: Bench, files: int = 100, commits: int = 1) -> Path:
    return corpus.kept(bench.directory / f"generated-{files}-{commits}",
                       partial(corpus.generated, files=files, commits=commits))


def node_project(bench: Bench) -> tuple[Path, list[Word]]:
    """With the command that installs its dependencies, whose cache is filled."""
    repository = corpus.kept(bench.directory / "node-project", corpus.with_lockfile)
    install: list[Word] = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund",
                           "--cache", bench.directory / "npm-cache"]
    run(*install, "--prefer-offline", cwd=repository)
    remove(repository / "node_modules")
    return repository, install


def installed_project(bench: Bench) -> tuple[Path, int]:
    size = bench.scaled(500)
    return corpus.kept(bench.directory / f"dependencies-{size}",
                       partial(corpus.with_dependencies, size=int(size * MB))), size


def old_project(bench: Bench) -> tuple[Path, int]:
    commits = bench.scaled(100_000)
    return generated(bench, 2000, commits), commits


def big_project(bench: Bench) -> tuple[Path, int]:
    files = bench.scaled(780_000)
    return generated(bench, files), files


def prepare(bench: Bench) -> None:
    """The repositories that take long to make."""
    for role in "host", "plain":
        clean_checkout(bench, role)
    for make in node_project, installed_project, old_project, big_project:
        make(bench)


def at_once(paths: list[Path], *words: Word) -> None:
    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(lambda path: run(*words, cwd=path), paths))


def npm(bench: Bench, table: Table, stack: ExitStack) -> None:
    repository, install = node_project(bench)
    disk = Row("The disk that ten of them use", 2, "one", in_bytes=True)
    for count, label in (1, "one workspace"), (10, "ten at once"):
        row = Row(f"`npm ci` from a warm cache, in {label}", None, PLAIN)
        for turn in range(bench.rounds):
            with ExitStack() as inner:
                workspace = first_workspace(bench, repository, inner)
                paths = {WSFS: [workspace.reach("fork", f"n{i}") for i in range(count)]}
                for place in opened(bench, repository, inner, [PLAIN, FUSE_OVERLAY] * count):
                    paths.setdefault(place.column, []).append(place.path)
                before = disk_use(workspace.store)
                for column in in_turn(list(paths), turn):
                    table.add(row, column,
                              timed(partial(at_once, paths[column], *install, "--offline")))
                    at_once(paths[column], "test", "-s", "node_modules/dotenv/package.json")
                    workspace.settle()
                table.add(disk, "one" if count == 1 else WSFS, disk_use(workspace.store) - before)


def dependencies(bench: Bench, table: Table, stack: ExitStack) -> None:
    repository, size = installed_project(bench)
    row = Row(f"First fork with a {size} MB `node_modules`", None, "`cp -a`")
    for _ in range(bench.rounds):
        with ExitStack() as inner:
            workspace = Workspace(bench, repository, inner)
            copy = workspace.new_directory()
            cache(repository)
            table.add(row, "`cp -a`", timed(partial(run, "cp", "-a", repository, copy)))
            cache(repository)
            first_fork(workspace, table, row)
            workspace.run("test", "-s", "node_modules/package0/lib0/module0.js")


def history(bench: Bench, table: Table, stack: ExitStack) -> None:
    repository, commits = old_project(bench)
    row = Row(f"First fork with {commits:,} commits", None, WORKTREE)
    for _ in range(bench.rounds):
        with ExitStack() as inner:
            table.add(row, WORKTREE, timed(Worktree(bench, repository, inner).open))
            first_fork(Workspace(bench, repository, inner), table, row,
                       Row("The same, until its history can be read", 1))


def big_tree(bench: Bench, table: Table, stack: ExitStack) -> None:
    repository, files = big_project(bench)
    title = f"{files:,} files"
    run("git", "status", cwd=repository)

    def status(path: Path) -> None:
        expect(not run("git", "status", "-s", cwd=path), "a clean status")

    for turn in range(bench.rounds):
        with ExitStack() as inner:
            workspace = Workspace(bench, repository, inner)
            first_fork(workspace, table, Row(f"{title}: first fork"),
                       Row(f"{title}: until its history can be read"))
            table.add(Row(f"{title}: the daemon's memory", in_bytes=True), WSFS,
                      memory(workspace.server()))
            table.add(Row(f"{title}: a later fork"), WSFS,
                      timed(partial(workspace.reach, "fork", "later")))
            for state in "first", "warm":
                for column, path in in_turn([(PLAIN, repository), (WSFS, workspace.path)], turn):
                    table.add(Row(f"{title}: {state} `git status`", None, PLAIN), column,
                              timed(partial(status, path)))


def big_directory(bench: Bench, table: Table, stack: ExitStack) -> None:
    count = bench.scaled(500_000)

    def fill(directory: Path) -> None:
        directory.mkdir()
        for index in range(count):
            os.close(os.open(f"{directory}/entry-{index}", os.O_CREAT | os.O_WRONLY, 0o644))

    def read(directory: Path) -> None:
        expect(len(os.listdir(directory)) == count, f"{count} entries")

    for turn in range(bench.rounds):
        with ExitStack() as inner:
            places = list(opened(bench, generated(bench), inner, [PLAIN, WSFS]))
            for verb, work in ("create", fill), ("list", read), ("`rm -rf`", remove):
                row = Row(f"A directory of {count:,} entries: {verb}", None, PLAIN)
                for place in in_turn(places, turn):
                    table.add(row, place.column, timed(partial(work, place.path / "big")))
                    place.settle()


def chain(bench: Bench, table: Table, stack: ExitStack) -> None:
    depth = bench.scaled(1000)
    workspace = first_workspace(bench, generated(bench, bench.scaled(20_000)), stack)
    parent = workspace.name
    for index in range(depth):
        path = workspace.reach("fork", f"link-{index}", "--from", parent)
        (path / "README").write_text(f"{index}\n")
        parent = f"link-{index}"
        if index % 250 == 249:
            workspace.stop()  # fusermount3 allows a user 1,000 mounts
    row = Row(f"First `find` with `stat` after a chain of {depth:,} forks", 1.1, "depth 1")
    for turn in range(3 * bench.rounds):
        for column, source in in_turn([("depth 1", workspace.name), (WSFS, parent)], turn):
            path = workspace.reach("fork", f"{source}-{turn}", "--from", source)
            workspace.settle()
            table.add(row, column, timed(partial(run, *FIND, cwd=path)))


def add_rows(workspace: Workspace, count: int) -> None:
    with ExitStack() as files:
        fds = [files.enter_context((workspace.path / f"file-{index}").open("w")).fileno()
               for index in range(499)]
        # The cheapest operation that has a row to itself.
        for index in range(count):
            os.fchmod(fds[index % len(fds)], 0o600 | index & 0o44)
    workspace.wsfs("snapshot", workspace.name)
    workspace.settle()


def restart(bench: Bench, table: Table, stack: ExitStack) -> None:
    workspace = first_workspace(bench, generated(bench), stack)
    add_rows(workspace, bench.scaled(5_000_000))
    with closing(sqlite3.connect(f"file:{workspace.store}/journal.db?mode=ro", uri=True)) as db:
        [(rows,)] = db.execute("SELECT count(*) FROM op")
    title = f"Restart after {rows:,} journal rows"
    remount = partial(workspace.reach, "path", workspace.name)
    for _ in range(bench.rounds):
        doctor = json.loads(workspace.wsfs("doctor", "--json"))
        for sent in signal.SIGSTOP, signal.SIGKILL:
            os.kill(doctor["keeper_pid"], sent)
            os.kill(doctor["daemon_pid"], sent)
        time.sleep(0.5)
        table.add(Row(f"{title}, from a crash of both daemon and keeper"), WSFS, timed(remount))
        workspace.stop()
        table.add(Row(f"{title}, from `wsfs stop`"), WSFS, timed(remount))
        # So that the next crash leaves rows to replay, too.
        add_rows(workspace, bench.scaled(100_000))


def random_writes(bench: Bench, table: Table, stack: ExitStack) -> None:
    count, block, size = bench.scaled(1000), 4096, 10 * 10**9

    def write(path: Path, seed: int) -> None:
        chance = random.Random(seed)
        with path.open("r+b", buffering=0) as file:
            for _ in range(count):
                data, offset = chance.randbytes(block), chance.randrange(size // block) * block
                os.pwrite(file.fileno(), data, offset)
                os.fsync(file.fileno())
            expect(os.pread(file.fileno(), block, offset) == data, "to read what was written")

    places = list(opened(bench, generated(bench), stack, [PLAIN, FUSE_OVERLAY, WSFS]))
    row = Row(f"{count:,} random 4 KiB writes with `fsync` in a sparse 10 GB file", 2, PLAIN)
    for turn in range(bench.rounds):
        for place in in_turn(places, turn):
            place.run("truncate", "-s", str(size), "database")
            table.add(row, place.column, timed(partial(write, place.path / "database", turn)))


def four_builds(bench: Bench, table: Table, stack: ExitStack) -> None:
    """Out of tree, so that the plain directory can hold all four."""
    script = 'make -s -C .. O="$PWD" tinyconfig && make -s -C .. O="$PWD" -j2 init/'
    for turn in range(bench.rounds):
        with ExitStack() as inner:
            workspace = first_workspace(bench, clean_checkout(bench, "host"), inner)
            tops = {PLAIN: [clean_checkout(bench, "plain")] * 4,
                    WSFS: [workspace.reach("fork", f"b{index}") for index in range(4)]}
            for column in in_turn(list(tops), turn):
                outputs = [path / f"output-{index}" for index, path in enumerate(tops[column])]
                for output in outputs:
                    output.mkdir()
                table.add(Row("Four workspaces building at once", None, PLAIN), column,
                          timed(partial(at_once, outputs, "sh", "-c", script)))
                at_once(outputs, "test", "-s", "init/main.o")
                workspace.settle()


WORK = {
    "npm": npm, "dependencies": dependencies, "history": history, "big-tree": big_tree,
    "big-directory": big_directory, "chain": chain, "restart": restart, "fsync": random_writes,
    "four-builds": four_builds,
}

"""From nothing to a passing test in a Node project, and the other ways to a copy of a tree."""
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from threading import Lock

import corpus
from everyday import clean_checkout
from places import Bench, Workspace, Worktree, in_turn
from report import WSFS, Row, Table
from system import Word, cache, disk_use, expect, page_cache_use, remove, run, say, timed

NPM = "git worktree and `npm ci`"
PNPM = "git worktree and pnpm"
SNAPSHOT = "btrfs snapshot"
REFLINK = "`cp --reflink`"


class Project:
    """Both package managers have their caches filled, and use no network."""

    def __init__(self, bench: Bench) -> None:
        self.store = bench.directory / "pnpm-store"
        npm: list[Word] = ["npm", "--ignore-scripts", "--no-audit", "--no-fund",
                           "--cache", bench.directory / "npm-cache"]
        pnpm: list[Word] = [Path(os.environ["BENCH_TOOLS"]) / "bin/pnpm",
                            "--config.ignore-scripts=true", f"--config.store-dir={self.store}"]
        self.path = corpus.kept(bench.directory / "node-service",
                                partial(corpus.node_service, npm=npm, pnpm=pnpm))
        self.install = {NPM: [*npm, "ci"], PNPM: [*pnpm, "install", "--frozen-lockfile"]}
        for words in self.install.values():
            with ExitStack() as stack:
                worktree = Worktree(bench, self.path, stack)
                worktree.open()
                worktree.run(*words, "--prefer-offline")


def start_agents(bench: Bench, project: Project, column: str, count: int,
                 stack: ExitStack) -> tuple[float, list[Path], list[Path]]:
    """Returns the time until all their tests have passed, their directories, and those that hold
    their bytes."""
    workspace, paths, adding = Workspace(bench, project.path, stack), [], Lock()

    def start(index: int) -> None:
        if column == WSFS:
            path = workspace.reach("fork", f"agent-{index}")
        else:
            worktree = Worktree(bench, project.path, stack)
            with adding:  # git cannot add two at once
                worktree.open()
            worktree.run(*project.install[column], "--offline")
            path = worktree.path
        expect("1 passed" in run("env", "NO_COLOR=1", "npm", "test", cwd=path), "a passing test")
        paths.append(path)

    cache(project.path if column == WSFS else project.store if column == PNPM
          else bench.directory / "npm-cache")
    with ThreadPoolExecutor(count) as pool:
        seconds = timed(lambda: list(pool.map(start, range(count))))
    return seconds, paths, [workspace.store] if column == WSFS else paths


def to_a_test(bench: Bench, table: Table, stack: ExitStack) -> None:
    project = Project(bench)
    for count, who in (1, "one agent"), (10, "ten agents at once"):
        for turn in range(bench.rounds):
            for column in in_turn([NPM, PNPM, WSFS], turn):
                with ExitStack() as inner:
                    seconds, paths, stored = start_agents(bench, project, column, count, inner)
                    table.add(Row(f"From nothing to a passing test: {who}", None, NPM), column,
                              seconds)
                    # What pnpm links to in its store was there before.
                    table.add(Row(f"The disk for {who}", None, NPM, in_bytes=True), column,
                              disk_use(project.store, *stored) - disk_use(project.store))
                    if count > 1:
                        table.add(Row("The page cache that they hold", None, NPM, in_bytes=True),
                                  column, page_cache_use(*{*paths, *stored}))


def mount_btrfs(bench: Bench, stack: ExitStack) -> Path:
    image, top = bench.scratch / "btrfs.img", bench.new_directory()
    stack.callback(remove, image)
    run("truncate", "-s", "8G", image)
    run("mkfs.btrfs", "-q", image)
    run("mount", "-o", "loop", image, top)
    stack.callback(run, "umount", top)
    return top


def copies(bench: Bench, table: Table, stack: ExitStack) -> None:
    """wsfs has its store on the same filesystem."""
    if os.geteuid() or "btrfs" not in Path("/proc/filesystems").read_text():
        say("Leaving out btrfs, which needs root and a kernel that has it")
        return
    top = mount_btrfs(bench, stack)
    host = top / "host"
    run("btrfs", "-q", "subvolume", "create", host)
    run("cp", "-a", f"{clean_checkout(bench, 'host')}/.", host)
    run("git", "update-index", "-q", "--refresh", cwd=host)
    first = Row("A first fork of the Linux tree, on btrfs in a loop file", None, REFLINK)
    later = Row("A later fork there", None, SNAPSHOT)
    for turn in range(bench.rounds):
        for column in in_turn([SNAPSHOT, REFLINK, WSFS], turn):
            copy = top / f"copy-{turn}"
            with ExitStack() as inner:
                if column == WSFS:
                    workspace = Workspace(bench, host, inner)
                    cache(host)
                    table.add(first, WSFS, timed(workspace.open))
                    workspace.settle()
                    table.add(later, WSFS, timed(partial(workspace.reach, "fork", "later")))
                    continue
                words = (["btrfs", "-q", "subvolume", "snapshot"] if column == SNAPSHOT
                         else ["cp", "-a", "--reflink=always"])
                seconds = timed(partial(run, *words, host, copy))
                table.add(first, column, seconds)
                table.add(later, column, seconds)
                expect((copy / "README").read_bytes(), "a README in the copy")
                run(*(["btrfs", "-q", "subvolume", "delete", "-c"] if column == SNAPSHOT
                      else ["rm", "-rf"]), copy)


WORK = {"node": to_a_test, "btrfs": copies}

"""The main table: the same work on the corpus in each kind of place."""
import os
import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Callable

import corpus
from places import KINDS, Bench, Place, Workspace, first_fork, in_turn
from report import FUSE_OVERLAY, PLAIN, WORKTREE, WSFS, Row, Table
from system import MB, Word, cache, cpu_time, disk_use, expect, memory, run, say, timed

FIRST_FORK = Row("A repository's first fork", 0.1, WORKTREE)
HISTORY = Row("The same, until its history can be read", None, WORKTREE, FIRST_FORK)
WARM_SAMPLES = 3
BUILD = "make -s tinyconfig && make -s -j2 init/"


@dataclass
class Round:
    bench: Bench
    table: Table
    number: int
    host: Path
    places: list[Place]

    @cached_property
    def workspace(self) -> Workspace:
        [workspace] = [place for place in self.places if isinstance(place, Workspace)]
        return workspace

    def everywhere(self, *words: Word) -> None:
        for place in self.places:
            place.run(*words)

    def sample(self, row: Row, work: Callable[[Place], str], count: int = 1,
               prepare: Callable[[Place], object] = lambda _: None) -> list[str]:
        """Times the work in each place, and returns what it printed."""
        outputs = []
        for turn in range(count):
            for place in in_turn(self.places, self.number + turn):
                prepare(place)
                seconds = timed(lambda: outputs.append(work(place)))
                place.settle()
                self.table.add(row, place.column, seconds)
        return outputs

    def command(self, row: Row, *words: Word) -> list[str]:
        return self.sample(row, lambda place: place.run(*words))

    def warm(self, row: Row, work: Callable[[Place], str]) -> list[str]:
        """Each sample follows the same work at once: some machines page out what lies unused."""
        return self.sample(row, work, WARM_SAMPLES, prepare=work)


def status(now: Round) -> None:
    words = "git", "status", "--porcelain"
    outputs = now.command(Row("First `git status`", 1, PLAIN), *words)
    outputs += now.warm(Row("Warm `git status`", 0.6, PLAIN), lambda place: place.run(*words))
    expect(not any(outputs), "a clean status")


FIND = "find", ".", "-name", ".git", "-prune", "-o", "-printf", "%s\n"


def expect_alike(outputs: list[str], what: str) -> None:
    """wsfs hides the files that its rules take for secrets, and the corpus has a few."""
    counts = [output.count("\n") for output in outputs]
    expect(0 < max(counts) * 0.999 <= min(counts), f"the same {what} everywhere, not {counts}")


def find(now: Round) -> None:
    outputs = now.warm(Row("Warm `find` with `stat`", 1.2, PLAIN), lambda place: place.run(*FIND))
    expect_alike(outputs, "number of files")


def ripgrep(now: Round) -> None:
    words = ["rg", "--no-config", "-l", "EXPORT_SYMBOL_GPL", "."]

    def search(place: Place) -> str:
        return place.run(*words)

    def cache_disk(place: Place) -> None:
        place.run(*FIND)
        run(*words, cwd=place.path if place.column in (PLAIN, WORKTREE) else now.host)

    outputs = now.sample(Row("First ripgrep", 0.42, FUSE_OVERLAY), search, prepare=cache_disk)
    outputs += now.warm(Row("Warm ripgrep", 1.5, PLAIN), search)
    expect_alike(outputs, "matches")


def server_memory(now: Round) -> None:
    row = Row("The server's memory with one workspace", 60 * MB, in_bytes=True)
    now.everywhere(*FIND)
    for place in now.places:
        if pid := place.server():
            now.table.add(row, place.column, memory(pid))


def later_forks(now: Round) -> None:
    def fork(what: str, *options: str) -> None:
        row = Row(f"A later fork of {what}", 0.005, WORKTREE, FIRST_FORK)
        now.table.add(row, WSFS, timed(partial(now.workspace.reach, "fork", "later", *options)))
        now.workspace.wsfs("rm", "--force", "later")
        now.workspace.settle()

    for _ in range(WARM_SAMPLES):
        fork("the repository")
        fork("a workspace", "--from", Workspace.name)
    host = partial(run, cwd=now.host)
    sources = host("git", "ls-files", "kernel/*.c").splitlines()[:100]
    objects = [now.host / f"{source[:-2]}.o" for source in sources]
    with ExitStack() as stack:
        stack.callback(host, "rm", "-f", *objects)
        for path in objects:
            path.write_bytes(os.urandom(20_000))
        fork(f"the repository, after it has built {len(objects)} files")
    with ExitStack() as stack:
        host("git", "commit", "-q", "--allow-empty", "-m", "Work")
        stack.callback(host, "git", "reset", "-q", "--soft", "HEAD^")
        host("git", "update-index", "--force-write-index")
        fork("the repository, after a commit there")


def diff(now: Round) -> None:
    sources = run("git", "ls-files", "*.c", cwd=now.host).splitlines()
    files = sources[::len(sources) // 10][:10]

    def show(place: Place) -> str:
        if isinstance(place, Workspace):
            return place.wsfs("diff", place.name)
        return place.run("git", "diff")

    now.everywhere("sed", "-i", "1i /* changed */", *files)
    row = Row("Diff of ten files (`wsfs diff`, `git diff`)", 0.5, PLAIN)
    outputs = now.warm(row, show)
    expect(all(patch.count("\n+/* changed */") == 10 for patch in outputs), "ten changes")
    now.everywhere("sed", "-i", "1d", *files)


def untar(now: Round) -> None:
    archive = now.bench.scratch / "documentation.tar"
    entries = run("tar", "-cvf", archive, "Documentation", cwd=now.host).count("\n")
    now.everywhere("mkdir", "unpacked")
    now.command(Row(f"Untar of {entries:,} entries", 0.5, FUSE_OVERLAY),
                "tar", "-xf", archive, "--no-same-owner", "-C", "unpacked")
    for place in now.places:
        expect(place.run("find", "unpacked", "-mindepth", "1", "-printf", ".") == "." * entries,
               f"every entry in {place.column}")
    now.command(Row("`rm -rf` of them", 0.4, FUSE_OVERLAY), "rm", "-rf", "unpacked")
    expect(not any((place.path / "unpacked").exists() for place in now.places), "nothing left")


def writes(now: Round) -> None:
    source = now.bench.scratch / "random"
    for label, block, total in ("1 MiB", "1M", 256), ("4 KiB", "4K", 64):
        mib = now.bench.scaled(total)
        row = Row(f"{mib} MiB of random data in {label} writes", 0.8, FUSE_OVERLAY)
        words = "dd", f"if={source}", "of=written", f"bs={block}", "status=none"
        for _ in range(WARM_SAMPLES):
            # New bytes each time: wsfs does not store again what it has.
            source.write_bytes(os.urandom(mib << 20))
            now.command(row, *words)
            now.everywhere("cmp", source, "written")
            now.everywhere("rm", "written")


def build(now: Round) -> None:
    now.command(Row(f"`{BUILD.replace(' -s', '')}`", 1.1, PLAIN), "sh", "-c", BUILD)
    now.everywhere("test", "-s", "init/main.o")


def crash(now: Round) -> None:
    """A new name cannot be in the kernel's cache, so making it waits for the successor."""
    workspace = now.workspace
    start = Row("A start from `wsfs stop`, until a file can be read")
    stall = Row("A caller's stall when the daemon is killed", 3, WSFS, start)
    for index in range(WARM_SAMPLES):
        workspace.stop()
        now.table.add(start, WSFS, timed(partial(workspace.reach, "path", workspace.name)))
        workspace.run(*FIND)
        pid = workspace.server()

        def kill_and_call() -> None:
            os.kill(pid, signal.SIGKILL)
            time.sleep(0.001)
            (workspace.path / f"after-{index}").mkdir()

        now.table.add(stall, WSFS, timed(kill_and_call))
        (workspace.path / f"after-{index}").rmdir()
        workspace.daemon = 0


def idle(now: Round) -> None:
    workspace, count, pause = now.workspace, now.bench.scaled(100), 5
    workspace.settle()
    pid = workspace.server()
    held, stored = memory(pid), disk_use(workspace.store)
    for index in range(count):
        workspace.reach("fork", f"idle-{index}")
    workspace.settle()
    title, share = f"{count} more idle workspaces", count / 100
    now.table.add(Row(f"{title}: memory", 50 * MB * share, in_bytes=True), WSFS, memory(pid) - held)
    now.table.add(Row(f"{title}: disk", 10 * MB * share, in_bytes=True), WSFS,
                  disk_use(workspace.store) - stored)
    time.sleep(3)  # a mount gives its buffers back after two idle seconds
    used = cpu_time(pid)
    time.sleep(pause)
    now.table.add(Row(f"{title}: CPU in {pause} s", 0), WSFS, cpu_time(pid) - used)


WORK = {
    "status": status, "find": find, "ripgrep": ripgrep, "memory": server_memory,
    "fork": later_forks, "diff": diff, "untar": untar, "write": writes, "build": build,
    "crash": crash, "idle": idle,
}


def clean_checkout(bench: Bench, role: str) -> Path:
    """As cloned."""
    path = corpus.checkout(bench.corpus, bench.directory, role)
    run("git", "clean", "-qfdx", cwd=path)
    if run("git", "diff-files", "--name-only", cwd=path):
        run("git", "reset", "-q", "--hard", cwd=path)
        time.sleep(1.1)
        run("git", "update-index", "--refresh", "--force-write-index", cwd=path)
    return path


def measure(bench: Bench, table: Table, names: list[str]) -> None:
    host = clean_checkout(bench, "host")
    for number in range(bench.rounds):
        say(f"Round {number + 1} of {bench.rounds}")
        with ExitStack() as stack:
            places = [
                KINDS[column](bench, clean_checkout(bench, "plain") if column == PLAIN else host,
                              stack) for column in bench.columns]
            for place in in_turn(places, number):
                if place.column in (WORKTREE, WSFS):
                    cache(host)
                if isinstance(place, Workspace):
                    first_fork(place, table, FIRST_FORK, HISTORY)
                elif place.column != PLAIN:
                    table.add(FIRST_FORK, place.column, timed(place.open))
            for name in names:
                WORK[name](Round(bench, table, number, host, places))

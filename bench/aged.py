"""A workspace after a week of work, against a new one with the same changes."""
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from places import Bench, Workspace, first_workspace, in_turn
from report import WSFS, Row, Table
from scale import generated
from system import Word, expect, memory, run, say, timed

NEW = "new"
BUILDS = 3
LOG = "node_modules/server.log"

# Each `cp` is a step. Its two sources take turns, so that every one changes the file.
EDIT = """files=("${@:3}")
for ((i = 0; i < $1; i++)); do
    cp "$2/$((i / ${#files[@]} % 2))" "${files[i % ${#files[@]}]}"
done"""


def step(workspace: Workspace, *words: Word) -> None:
    """In the benchmark's own process group, it would be a part of one long step."""
    workspace.run("setsid", "-w", *words)


def edit(workspace: Workspace, sources: Path, files: list[str], steps: int) -> None:
    (sources / "edit").write_text(EDIT)
    step(workspace, "bash", sources / "edit", str(steps), sources, *files)


def build_and_clean(workspace: Workspace, count: int) -> None:
    build = workspace.path / "node_modules/build"
    for index in range(count):
        path = build / f"{index // 50}/{index}.o"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(index.to_bytes(4) * 500)
    step(workspace, "rm", "-r", build)


def write_log(workspace: Workspace, count: int) -> None:
    (workspace.path / LOG).parent.mkdir(exist_ok=True)
    with (workspace.path / LOG).open("ab", buffering=0) as log:
        for index in range(count):
            log.write(b"GET /items/%d 200\n" % index)


def commit_on_host(repository: Path) -> None:
    with (repository / "README").open("a") as readme:
        readme.write("One more line.\n")
    run("git", "commit", "-qam", "Add a line", cwd=repository)


def change(workspace: Workspace, files: list[str]) -> None:
    for name in files:
        step(workspace, "sed", "-i", "1i /* changed */", name)


def age(bench: Bench, workspace: Workspace, files: list[str]) -> None:
    """Half of the lasting changes come before all the rest, and half after."""
    sources, updates = bench.new_directory(), bench.scaled(200)
    for turn in range(2):
        (sources / str(turn)).write_text(f"int attempt{turn};\n")
    change(workspace, files[:5])
    for number in range(updates):
        edit(workspace, sources, files[5:55], bench.scaled(100_000) // updates)
        write_log(workspace, bench.scaled(5_000_000) // updates)
        if number * BUILDS % updates < BUILDS:
            build_and_clean(workspace, bench.scaled(10_000))
        commit_on_host(workspace.repository)
        workspace.wsfs("update", workspace.name)
        if number % 20 == 0:
            say(f"  {number} of {updates} updates")
    for name in files[5:55]:
        step(workspace, "cp", workspace.repository / name, name)
    change(workspace, files[5:10])


def clone(bench: Bench, source: Path) -> Path:
    path = bench.new_directory()
    run("git", "clone", "-q", source, path)
    return path


@dataclass
class Trial:
    """Runs each command in both workspaces, which have a daemon each."""
    table: Table
    workspaces: list[tuple[str, Workspace]]
    peak: Path
    label: str

    def both(self, *words: Word) -> None:
        for _, workspace in self.workspaces:
            step(workspace, *words)

    def measure(self, line: str, expected: str = "", stdin: bytes = b"") -> None:
        for column, workspace in self.workspaces:
            words = line.replace("NAME", workspace.name).replace("LABEL", self.label).split()
            outputs: list[str] = []
            work = partial(run, "time", "-o", self.peak, "-f", "%M", *words, stdin=stdin,
                           cwd=workspace.path if words[0] == "git" else workspace.repository)
            title = f"`{line}`"
            self.table.add(Row(title, 2, NEW), column, timed(lambda: outputs.append(work())))
            self.table.add(Row(f"{title}: memory", 2, NEW, in_bytes=True), column,
                           int(self.peak.read_text()) * 1024)
            expect(expected in outputs[0], f"'{expected}' from {line}")


def one_round(trial: Trial, files: list[str]) -> None:
    for column, workspace in trial.workspaces:
        workspace.stop()
        trial.table.add(Row("A start from `wsfs stop`", 2, NEW), column,
                        timed(partial(workspace.reach, "path", workspace.name)))
    trial.both("git", "status")
    trial.both("git", "status")
    trial.measure("git status -s", files[0])
    trial.measure("git log -1", "Add a line")
    trial.measure("wsfs list", Workspace.name)
    trial.measure("wsfs diff NAME", "+/* changed */")
    trial.measure(f"wsfs log NAME -n 1 -- {files[1]}", "sed")
    trial.measure("wsfs review NAME --all", ": sed -i", b"n\n" * 10)
    trial.measure("wsfs merge NAME --dry-run --allow src")
    trial.measure("wsfs run NAME -- true")
    for _, workspace in trial.workspaces:
        workspace.wsfs("snapshot", workspace.name, trial.label)
    trial.both("rm", files[0])
    trial.measure("wsfs log NAME -n 1 -p", "-/* changed */")
    trial.measure("wsfs undo NAME")
    trial.both("rm", files[0])
    trial.measure("wsfs restore NAME@LABEL")
    trial.measure("wsfs snapshot NAME")
    trial.measure("wsfs fork copy --from NAME")
    trial.measure("wsfs rm --force copy")
    for _, workspace in trial.workspaces:
        commit_on_host(workspace.repository)
    trial.measure("wsfs update NAME")
    for column, workspace in trial.workspaces:
        trial.table.add(Row("The daemon's memory", 2, NEW, in_bytes=True), column,
                        memory(workspace.server()))
    trial.measure("wsfs gc")
    for _, workspace in trial.workspaces:
        change(workspace, files[9:10])


def aged(bench: Bench, table: Table, stack: ExitStack) -> None:
    old = first_workspace(bench, clone(bench, generated(bench, 2000)), stack)
    files = run("git", "ls-files", "src", cwd=old.repository).splitlines()
    age(bench, old, files)
    new = first_workspace(bench, clone(bench, old.repository), stack)
    (new.path / LOG).parent.mkdir()
    shutil.copyfile(old.path / LOG, new.path / LOG)
    change(new, files[:10])
    for turn in range(bench.rounds):
        workspaces = in_turn([(NEW, new), (WSFS, old)], turn)
        one_round(Trial(table, workspaces, bench.scratch / "peak", f"round-{turn}"), files)


WORK = {"aged": aged}

"""The repositories that are measured. Each is made once and kept for later runs."""
import json
import random
import re
import subprocess
import time
from pathlib import Path
from typing import Callable, Iterator

from system import Word, expect, remove, run, say

LINUX_SOURCE = Path("/usr/src/linux-source-6.1.tar.xz")


def kept(path: Path, make: Callable[[Path], object]) -> Path:
    if not path.exists():
        say(f"Making {path}")
        part = path.with_name(path.name + ".part")
        remove(part)
        part.mkdir(parents=True)
        make(part)
        # git does not trust the index for files that are as new as it is.
        time.sleep(1.1)
        run("git", "update-index", "--refresh", "--force-write-index", cwd=part)
        part.rename(path)
    return path


def linux(path: Path) -> None:
    run("tar", "-xf", LINUX_SOURCE, "--strip-components=1", cwd=path)
    ignore = path / ".gitignore"
    # That stanza, the last, ignores everything.
    ignore.write_text(re.sub(r"#\n# Debian packaging.*", "", ignore.read_text(), flags=re.S))
    run("git", "init", "-q", cwd=path)
    # With this threshold blobs go straight into a pack.
    run("git", "-c", "core.compression=1", "-c", "core.bigFileThreshold=1", "add", "-A", cwd=path)
    run("git", "add", "-f", *path.glob("**/.gitignore"), cwd=path)  # which ignore themselves
    run("git", "commit", "-qm", "Linux 6.1", cwd=path)
    run("git", "repack", "-dq", cwd=path)


def checkout(source: Path, directory: Path, role: str) -> Path:
    """A clone of the benchmark's own, so that the corpus is only ever read."""
    commit = run("git", "rev-parse", "--short=12", "HEAD", cwd=source).strip()
    return kept(directory / f"{role}-{commit}",
                lambda path: run("git", "clone", "-q", source, path))


def data(content: str) -> str:
    return f"data {len(content)}\n{content}\n"


def commit(number: int, files: Iterator[tuple[str, str]]) -> Iterator[str]:
    yield (f"commit refs/heads/main\ncommitter Bench <bench@example.com> {10**9 + number} +0000\n"
           + data(f"Change {number}"))
    for name, content in files:
        yield f"M 100644 inline {name}\n{data(content)}"


def generated(path: Path, files: int, commits: int = 1) -> None:
    """Small files, 30 to a directory; each commit after the first changes one."""
    def name(index: int) -> str:
        return f"src/{index // 27000}/{index // 900 % 30}/{index // 30 % 30}/file{index}.c"

    run("git", "init", "-q", cwd=path)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=path, stdin=subprocess.PIPE,
                          text=True) as git:
        assert git.stdin
        git.stdin.writelines(commit(0, iter([("README", "A generated repository.\n"),
                                             (".gitignore", "node_modules/\n")])))
        git.stdin.writelines(commit(1, ((name(i), f"int value{i};\n") for i in range(files))))
        for number in range(2, commits):
            change = (name(number * 7919 % files), f"int changed{number};\n")
            git.stdin.writelines(commit(number, iter([change])))
    expect(git.returncode == 0, "git fast-import to succeed")
    run("git", "reset", "-q", "--hard", cwd=path)


def with_dependencies(path: Path, size: int) -> None:
    """An ignored node_modules of files like source code, all different, 12 kB on average."""
    generated(path, 100)
    chance = random.Random(1)
    lines = "".join(f"exports.name{chance.randrange(10**5)} = (a, b) => call{i}(a, '{i:x}') + b;\n"
                    for i in range(50000))
    index = 0
    while size > 0:
        length = min(int(chance.expovariate(1 / 12000)), len(lines) // 2)
        start = chance.randrange(len(lines) - length)
        file = path / f"node_modules/package{index // 40}/lib{index % 4}/module{index}.js"
        file.parent.mkdir(parents=True, exist_ok=True)
        size -= file.write_text(f"// {index}\n{lines[start:start + length]}")
        index += 1


def with_lockfile(path: Path) -> None:
    """A Node project with the dependencies of wsfs's own tests."""
    generated(path, 100)
    for name in "package.json", "package-lock.json":
        (path / name).write_bytes((Path(__file__).parent.parent / "tests" / name).read_bytes())
    run("git", "add", "-A", cwd=path)
    run("git", "commit", "-qm", "Add dependencies", cwd=path)


SERVICE = {
    "package.json": json.dumps({
        "name": "service", "private": True, "type": "module", "scripts": {"test": "vitest run"},
        "dependencies": {"express": "4.21.2"},
        "devDependencies": {"eslint": "9.17.0", "supertest": "7.0.0", "typescript": "5.6.3",
                            "vitest": "2.1.8"}}),
    "app.ts": """import express from "express";
export const app = express().get("/sum/:a/:b", (request, reply) => {
  reply.json(Number(request.params.a) + Number(request.params.b));
});
""",
    "app.test.ts": """import request from "supertest";
import { expect, test } from "vitest";
import { app } from "./app";
test("adds", async () => expect((await request(app).get("/sum/2/3")).body).toBe(5));
""",
}


def node_service(path: Path, npm: list[Word], pnpm: list[Word]) -> None:
    """A web service with a test, both lockfiles, and its dependencies as npm installs them."""
    generated(path, 100)
    for name, text in SERVICE.items():
        (path / name).write_text(text)
    run(*npm, "install", "--package-lock-only", cwd=path)
    run(*pnpm, "install", "--lockfile-only", cwd=path)
    run(*npm, "ci", cwd=path)
    run("git", "add", "-A", cwd=path)
    run("git", "commit", "-qm", "Add a service", cwd=path)

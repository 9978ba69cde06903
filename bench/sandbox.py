"""The cost of `wsfs run`, and of its proxy."""
import http.server
import os
import subprocess
import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from places import Bench, Workspace, first_workspace
from report import WSFS, Row, Table
from scale import generated
from system import MB, Word, descendants, expect, memory, run, timed

BUBBLEWRAP = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc true".split()


# Folders as a year of use leaves them: how many, and the files in each.
CACHES = [
    (".npm/_cacache/content-v2/sha512/{:02x}", 256, "a"), (".npm/_npx/{}", 20, "package.json"),
    (".local/share/pnpm/store/v10/files/{:02x}", 256, "a"), (".cache/pnpm/metadata/{}", 500, "a"),
    (".cache/yarn/v6/npm-{}", 2000, "a"), (".yarn/berry/cache/{}", 2000, "a"),
    (".bun/install/cache/package@{}", 2000, "a"), (".cargo/registry/src/index/{}", 1000, "a"),
    (".cargo/git/db/crate-{}", 20, "config FETCH_HEAD"),
    (".cargo/git/checkouts/crate-{}/commit/.git", 20, "config FETCH_HEAD"),
    ("go/pkg/mod/example.com/{}", 500, "a"), ("go/pkg/mod/cache/vcs/{}", 20, "config"),
    (".cache/go-build/{:02x}", 256, "a"), (".m2/repository/org/{}", 500, "a"),
    (".gradle/caches/modules-2/files-2.1/{}", 500, "a"), (".gradle/wrapper/dists/{}", 3, "a"),
    (".cache/pip/http-v2/{:x}", 16, "a"), (".cache/uv/archive-v0/{}", 1000, "a"),
    (".cache/ccache/{:x}", 16, "a"), (".cache/ms-playwright/chromium-{}", 3, "a"),
]


def filled_home(bench: Bench) -> Path:
    home = bench.new_directory()
    for pattern, count, names in CACHES:
        for number in range(count):
            folder = home / pattern.format(number)
            folder.mkdir(parents=True)
            for name in names.split():
                (folder / name).write_text("cached")
    return home


def start(bench: Bench, table: Table, stack: ExitStack) -> None:
    workspace = first_workspace(bench, generated(bench), stack)
    home, tools = filled_home(bench), Path(os.environ["BENCH_TOOLS"])
    kept = ["PATH", "WSFS_MOUNTS", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_GLOBAL"]
    at_home = partial(run, "env", "-i", f"HOME={home}", *(f"{n}={os.environ[n]}" for n in kept),
                      cwd=workspace.repository)
    enter = ["wsfs", "run", workspace.name, "--"]
    expect(at_home(*enter, "cat", home / ".m2/repository/org/0/a") == "cached", "the caches")
    runtime: list[Word] = [tools / "conda/bin/node",
                           tools / "node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js", "true"]
    bare = Row("`wsfs run a -- true`, with twelve tools' caches", 12, "bare bubblewrap")
    other = Row("The same", 0.5, "sandbox-runtime")
    for _ in range(5 * bench.rounds):
        table.add(bare, "bare bubblewrap", timed(partial(at_home, *BUBBLEWRAP)))
        table.add(other, "sandbox-runtime", timed(partial(at_home, *runtime)))
        seconds = timed(partial(at_home, *enter, "true"))
        table.add(bare, WSFS, seconds)
        table.add(other, WSFS, seconds)


class Download(http.server.BaseHTTPRequestHandler):
    """GET /N answers with N megabytes."""

    def do_GET(self) -> None:
        count, piece = int(self.path[1:]), os.urandom(int(MB))
        self.send_response(200)
        self.send_header("Content-Length", str(count * len(piece)))
        self.end_headers()
        for _ in range(count):
            self.wfile.write(piece)

    def log_message(self, *_: object) -> None:
        pass


def fetch(address: str, size: int) -> list[str]:
    return ["curl", "-fsS", "-o", "/dev/null", "-w", "%{size_download} %{time_total}\n",
            f"http://{address}/{size}"]


def seconds_taken(report: str, size: int) -> float:
    expect(report.startswith(f"{int(size * MB)} "), f"{size} MB to arrive, not '{report}'")
    return float(report.split()[1])


def through_proxy(workspace: Workspace, address: str, size: int) -> tuple[float, int]:
    """Seconds, and the most that any process of the run has held, the proxy among them."""
    words = ["wsfs", "run", workspace.name, "--allow-host", address, "--",
             "sh", "-c", 'report=$("$@" --noproxy "") && echo "$report" && exec cat',
             "sh", *fetch(address, size)]
    with subprocess.Popen(words, cwd=workspace.repository, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        seconds = seconds_taken(child.stdout.readline(), size)
        return seconds, max(memory(pid, "VmHWM") for pid in [child.pid, *descendants(child.pid)])


def proxy(bench: Bench, table: Table, stack: ExitStack) -> None:
    server = stack.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Download))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    address, size = f"127.0.0.1:{server.server_port}", bench.scaled(1000)
    workspace = first_workspace(bench, generated(bench), stack)
    speed = Row(f"A {size:,} MB download through the proxy, over loopback", None, "direct")
    held = Row("The proxy's peak memory for it", 1.1, "a 1 MB download", in_bytes=True)
    for _ in range(bench.rounds):
        table.add(speed, "direct",
                  seconds_taken(run(*fetch(address, size), "--noproxy", "*"), size))
        seconds, peak = through_proxy(workspace, address, size)
        table.add(speed, WSFS, seconds)
        table.add(held, WSFS, peak)
        table.add(held, "a 1 MB download", through_proxy(workspace, address, 1)[1])


WORK = {"run": start, "proxy": proxy}

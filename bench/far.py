"""Runs in an image and over SSH, and what a remote agent costs this machine."""
import os
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from places import Bench, Workspace, first_workspace, in_turn
from report import WSFS, Row, Table
from scale import generated, installed_project
from system import Failure, cache, cpu_time, descendants, expect, memory, remove, run, timed

TAR = "`tar \\| ssh \\| tar`"
# A tool call every two seconds: a mark, an edit, a request through the proxy, and some output.
AGENT = ('echo begun; until read -t 2; do wsfs mark "call $((++n))"; echo $n >>README; '
         'curl -so /dev/null --noproxy "" http://refused.invalid/; seq 500 >&2; done')


def start_sshd(bench: Bench, stack: ExitStack) -> Path:
    """Makes `box` a host for ssh, and `far` a target there. Returns the target's directory."""
    top = bench.new_directory()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for name in "host", "user":
        run("ssh-keygen", "-qN", "", "-t", "ed25519", "-f", top / name)
    (top / "sshd").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {top}/host\nAuthorizedKeysFile {top}/user.pub\n"
        f"PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nSetEnv HOME={top}\n")
    (top / "config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nIdentityFile {top}/user\nLogLevel ERROR\n"
        f"UserKnownHostsFile {top}/known\nStrictHostKeyChecking accept-new\n")
    (top / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {top}/config "$@"\n')
    (top / "ssh").chmod(0o755)
    stack.callback(os.environ.__setitem__, "PATH", os.environ["PATH"])
    os.environ["PATH"] = f"{top}:{os.environ['PATH']}"
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    server = stack.enter_context(
        subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", top / "sshd", "-E", top / "log"]))
    stack.callback(server.terminate)
    while subprocess.run(["ssh", "box", "true"], capture_output=True, check=False).returncode:
        expect(server.poll() is None, "sshd to start")
    run("git", "config", "--global", "wsfs.target.far.url", f"ssh://box{top}/far")
    return top / "far"


def copy_with_tar(project: Path, to: Path) -> str:
    unpack = shlex.quote(f"mkdir -p {to} && tar -xC {to}")
    return run("bash", "-o", "pipefail", "-c", f"tar -c --exclude=./.git/wsfs . | ssh box {unpack}",
               cwd=project)


def send(bench: Bench, table: Table, stack: ExitStack) -> None:
    far = start_sshd(bench, stack)
    project, size = installed_project(bench)
    workspace = first_workspace(bench, project, stack)
    workspace.await_history()
    workspace.settle()
    cache(project)
    there = partial(workspace.wsfs, "run", workspace.name, "--on", "far", "--", "test", "-s",
                    "node_modules/package0/lib0/module0.js")

    def measure(how: str) -> None:
        first = Row(f"The first run over SSH, with {size} MB of dependencies, {how}", 1.5, TAR)
        second = Row(f"The second run, {how}", 0.1, WSFS, of=first)
        for turn in range(bench.rounds):
            for column in in_turn([TAR, WSFS], turn):
                remove(far)
                work = there if column == WSFS else partial(copy_with_tar, project, far)
                table.add(first, column, timed(work))
                if column == WSFS:
                    table.add(second, WSFS, timed(there))
                    table.add(Row(f"Of that, `ssh HOST true`, {how}"), WSFS,
                              timed(partial(run, "ssh", "box", "true")))

    measure("with a login each")
    with (far.parent / "config").open("a") as config:
        config.write(f"ControlPath {far.parent}/shared\n")
    master = stack.enter_context(subprocess.Popen(["ssh", "-MN", "box"]))
    stack.callback(master.terminate)
    while not (far.parent / "shared").exists():
        expect(master.poll() is None, "ssh to share its connection")
        time.sleep(0.01)
    measure("through ssh's `ControlMaster`")


def spent(pids: list[int]) -> float:
    try:
        return sum(map(cpu_time, pids))
    except OSError as error:
        raise Failure("a process of a run has ended") from error


def start_agents(workspace: Workspace, count: int, stack: ExitStack) -> list[int]:
    """Returns their processes on this side of the connection."""
    runs = []
    for index in range(count):
        words = ["wsfs", "run", f"agent{index}", "--on", "far", "--", "bash", "-c", AGENT]
        agent = stack.enter_context(subprocess.Popen(
            words, cwd=workspace.repository, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL))
        assert agent.stdin and agent.stdout
        stack.callback(os.write, agent.stdin.fileno(), b"\n")
        expect(agent.stdout.readline() == b"begun\n", "a far agent to begin")
        runs.append(agent.pid)
    return [pid for parent in runs for pid in [parent, *descendants(parent)]]


def agents(bench: Bench, table: Table, stack: ExitStack) -> None:
    start_sshd(bench, stack)
    project, size = installed_project(bench)
    workspace = first_workspace(bench, project, stack)
    count, seconds = 4, bench.scaled(10)
    pids = start_agents(workspace, count, stack)
    busy = Row(f"A remote agent in that {size} MB project, with a tool call every 2 s: "
               "processor time here in each minute, the daemon's and ssh's included")
    held = Row("Its memory here (PSS), ssh's included", in_bytes=True)
    for _ in range(bench.rounds):
        before = spent([workspace.server(), *pids])
        time.sleep(seconds)
        table.add(busy, WSFS, (spent([workspace.server(), *pids]) - before) * 60 / seconds / count)
        table.add(held, WSFS, sum(memory(pid, "Pss", "smaps_rollup") for pid in pids) / count)


def image(bench: Bench, table: Table, stack: ExitStack) -> None:
    workspace = first_workspace(bench, generated(bench), stack)
    top = bench.new_directory()
    run("install", "-D", "/bin/busybox", top / "root/bin/true")
    run("tar", "-C", top / "root", "-cf", top / "root.tar", ".")
    enter = partial(workspace.wsfs, "run", workspace.name)
    enter("--image", top / "root.tar", "--", "true")
    row = Row("`wsfs run a --image TAR -- true`", None, "without an image")
    for _ in range(5 * bench.rounds):
        table.add(row, "without an image", timed(partial(enter, "--", "true")))
        table.add(row, WSFS, timed(partial(enter, "--image", top / "root.tar", "--", "true")))


WORK = {"image": image, "ssh": send, "remote-agents": agents}

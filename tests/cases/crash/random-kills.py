"""Kills the daemon at random under writes, forks, gc and merges, and checks the promise each time.

usage: random-kills.py SEED KILLS, in a repository. With DEATH=both the keeper dies too.
"""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time

rng = random.Random(int(sys.argv[1]))
MERGED = [f"src/part-{number}" for number in range(8)]
BOTH = os.environ.get("DEATH") == "both"


def attempt(*words):
    result = subprocess.run(["wsfs", *words], capture_output=True, text=True)
    return result.stdout.strip() if result.returncode == 0 else None


def wsfs(*words):
    result = subprocess.run(["wsfs", *words], capture_output=True, text=True)
    assert result.returncode == 0, (words, result.stdout, result.stderr)
    return result.stdout.strip()


def victims():
    doctor = subprocess.run(["wsfs", "doctor", "--json"], capture_output=True).stdout
    return [json.loads(doctor)[name] for name in ["keeper_pid"] * BOTH + ["daemon_pid"]]


def read(path):
    with open(path, "rb") as file:
        return file.read()


def files_in(top):
    return {name: read(f"{top}/data/{name}") for name in os.listdir(top + "/data")}


class Writer:
    """Changes the folder "data" one system call at a time, and notes each state on the way."""

    def __init__(self, top, seed):
        self.top, self.rng = top, random.Random(seed)
        self.states, self.synced = [files_in(top)], 0
        self.stopped = self.failed = False

    def change(self, folder):
        state = dict(self.states[-1])
        name, other = self.rng.sample("abcdefgh", 2)
        choice = self.rng.randrange(10)
        self.states.append(state)
        if name not in state:
            state[name] = b""
            os.mknod(name, 0o644, dir_fd=folder)
        elif choice == 0:
            del state[name]
            os.unlink(name, dir_fd=folder)
        elif choice == 1:
            state[other] = state.pop(name)
            os.rename(name, other, src_dir_fd=folder, dst_dir_fd=folder)
        else:
            # Whole pages, which the kernel sends as one request.
            old, data = state[name], self.rng.randbytes(4096 * self.rng.randint(1, 3))
            at = 4096 * self.rng.randint(0, min(len(old) // 4096, 4))
            state[name] = old[:at] + data + old[at + len(data):]
            fd = os.open(name, os.O_WRONLY, dir_fd=folder)
            try:
                os.pwrite(fd, data, at)
            finally:
                os.close(fd)

    def run(self, folder):
        try:
            while not self.stopped:
                self.change(folder)
                if self.rng.randrange(40) == 0:
                    os.fsync(folder)
                    self.synced = len(self.states) - 1
                time.sleep(0.0005)
        except OSError:
            self.failed = True
        os.close(folder)


class Round:
    def __init__(self, number):
        self.number, self.over = number, False
        self.forks, self.merged = [], None
        self.writer = Writer(wsfs("path", "main"), rng.random())
        self.before = read(MERGED[0])
        self.edit = f"round {number}\n".encode()
        editor = wsfs("fork", "editor")
        for path in MERGED:
            with open(f"{editor}/{path}", "wb") as file:
                file.write(self.edit)
        wsfs("snapshot", "editor")

    def keep_forking(self):
        for count in itertools.count():
            name, since = f"f{self.number}-{count}", len(self.writer.states) - 2
            if self.over:
                return
            if attempt("fork", name, "--from", "main"):
                self.forks.append((name, max(since, 0), self.over))

    def keep_collecting(self):
        while not self.over:
            attempt("gc")

    def merge(self):
        self.merged = attempt("merge", "editor") is not None

    def kill_under_load(self):
        pids, life = victims(), rng.uniform(0.01, 0.4)
        folder = os.open(self.writer.top + "/data", os.O_RDONLY)
        threads = [
            threading.Thread(target=self.writer.run, args=[folder]),
            threading.Thread(target=self.keep_forking),
            threading.Thread(target=self.keep_collecting),
            threading.Timer(max(life - rng.uniform(0, 0.15), 0), self.merge),
        ]
        for thread in threads:
            thread.start()
        time.sleep(life)
        self.over = True
        for sent in signal.SIGSTOP, signal.SIGKILL:
            for pid in pids:
                os.kill(pid, sent)
        if not BOTH:
            time.sleep(0.05)
            self.writer.stopped = True
        for thread in threads:
            thread.join()

    def check(self):
        states, synced = self.writer.states, self.writer.synced
        if not BOTH:
            assert not self.writer.failed, "a call failed"
            wsfs("stop")
            assert files_in(wsfs("path", "main")) == states[-1], "main lost work"
        assert files_in(wsfs("path", "main")) in states[synced:], "main lost synced work"
        for name, since, after_kill in self.forks:
            least = min(since, synced) if after_kill else since
            assert files_in(wsfs("path", name)) in states[least:], f"{name} lost work"
        host = {read(path) for path in MERGED}
        assert host == {self.edit} or (host == {self.before} and not self.merged), host
        wsfs("merge", "editor")
        assert {read(path) for path in MERGED} == {self.edit}, "the second merge"
        assert json.loads(wsfs("fsck", "--json"))["ok"]
        names = [each["name"] for each in json.loads(wsfs("list", "--json"))]
        wsfs("rm", "--force", *[name for name in names if name != "main"])


def main():
    os.mkdir("data")
    for path in MERGED:
        with open(path, "w") as file:
            file.write("start\n")
    wsfs("fork", "main")
    writes = forks = merges = 0
    for number in range(int(sys.argv[2])):
        turn = Round(number)
        turn.kill_under_load()
        turn.check()
        writes += turn.writer.synced
        forks += len(turn.forks)
        merges += not turn.merged
    print(f"{sys.argv[2]} kills: {writes} synced changes and {forks} forks kept, "
          f"{merges} merges interrupted")
    assert writes


main()

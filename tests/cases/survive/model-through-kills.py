"""The model test's random operations, in four threads, while the daemon is killed at random.

usage: model-through-kills.py SEED KILLS SCRATCH, in a repository whose "tree" is the playground.
"""

import os
import random
import re
import socket
import struct
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)) + "/../fs")
import model  # type: ignore[import]  # noqa: E402

seed, kills = int(sys.argv[1]), int(sys.argv[2])
over = threading.Event()


def work(pair):
    count = 0
    while not over.is_set():
        what, operation = model.pick_operation(pair)
        wanted, got = model.outcome(operation, pair.plain), model.outcome(operation, pair.real)
        assert wanted == got, (pair.name, count, what, repr(wanted)[:200], repr(got)[:200])
        count += 1
        if count % 100 == 0:
            compare_uncached(pair)
    return count


def compare_uncached(pair):
    """The kernel's cache would hide what the daemon has lost."""
    for fd in pair.real.fds:
        os.fsync(fd)
        os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
    pair.compare()


def serving_daemon():
    """Waits until one has answered a command."""
    model.wsfs("list", "--names")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(".git/wsfs/socket")
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        return struct.unpack("3i", peer)[0]


def kill_successor(rng, daemon):
    """Once, wherever it is in its start. The first daemon's keeper is not its parent."""
    with open(f"/proc/{daemon}/stat") as stat:
        keeper = stat.read().rpartition(")")[2].split()[1]
    os.kill(daemon, 9)
    time.sleep(rng.uniform(0, 0.03))
    with open(f"/proc/{keeper}/task/{keeper}/children") as children:
        for pid in children.read().split():
            if int(pid) != daemon:
                os.kill(int(pid), 9)


def upset(workers):
    rng = random.Random(seed)
    for number in range(kills):
        if number % 10 == 5:
            model.wsfs(*rng.choice([["gc"], ["restart"], ["snapshot", "m0"]]))
        daemon = serving_daemon()
        time.sleep(rng.uniform(0, rng.choice([0.01, 0.15])))
        if any(worker.done() for worker in workers):
            return
        if number % 10 == 9:
            kill_successor(rng, daemon)
        else:
            os.kill(daemon, 9)
        while os.path.exists(f"/proc/{daemon}/fd/0"):
            time.sleep(0.001)


def main():
    pairs = []
    for index in range(4):
        name = f"m{index // 3}"
        mount = model.wsfs("path" if index % 3 else "fork", name).strip()
        os.mkdir(f"{mount}/{index}")
        os.system(f"cp -a tree {mount}/{index}/")
        pairs.append(model.Pair(f"{name}-{index}", f"{mount}/{index}", "tree",
                                random.Random(seed * 4 + index)))
    with ThreadPoolExecutor(len(pairs)) as pool:
        workers = [pool.submit(work, pair) for pair in pairs]
        try:
            upset(workers)
        finally:
            over.set()
        operations = sum(worker.result() for worker in workers)
    for pair in pairs:
        compare_uncached(pair)
        pair.plain.close_all()
        pair.real.close_all()
    logs = [path for path in (".git/wsfs/log.old", ".git/wsfs/log") if os.path.exists(path)]
    left = sum(int(count) for path in logs
               for count in re.findall(r"with (\d+) request", open(path).read()))
    model.wsfs("stop")
    for name in "m0", "m1":
        model.wsfs("path", name)
    for pair in pairs:
        pair.compare()
    print(f"seed {seed}: {kills} kills, {operations} operations, {left} requests under way")
    assert left, "no kill met a request"


main()

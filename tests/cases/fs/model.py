"""Random operations on workspaces and on plain directories, which must not differ.

usage: model.py SEED OPERATIONS SCRATCH, in a repository whose folder "tree" is the playground.
"""

import ctypes
import errno
import json
import mmap
import os
import random
import shutil
import signal
import stat
import subprocess
import sys

libc = ctypes.CDLL(None, use_errno=True)
rng = random.Random(int(sys.argv[1]))
scratch = sys.argv[3]
NAMES = ["a", "b", "c", "d", "e e", "\udcff\n", "n" * 255]
SIZES = [0, 1, 100, 4095, 4096, 4097, 70000, 300000]


def wsfs(*words):
    return subprocess.run(["wsfs", *words], check=True, stdout=subprocess.PIPE).stdout.decode()


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")


def contents(fd):
    return os.pread(fd, os.fstat(fd).st_size + 1, 0)


def describe(top):
    """Every name with its mode, link count and contents, and which names are one file."""
    found, first_names, waiting = {}, {}, [""]
    while waiting:
        folder = waiting.pop()
        for entry in sorted(os.scandir(f"{top}/{folder}"), key=lambda entry: entry.name):
            path, st, data = f"{folder}/{entry.name}", entry.stat(follow_symlinks=False), None
            assert entry.inode() == st.st_ino, path
            if stat.S_ISDIR(st.st_mode):
                waiting.append(path)
            elif stat.S_ISLNK(st.st_mode):
                data = os.readlink(entry.path)
            elif stat.S_ISREG(st.st_mode):
                with open(entry.path, "rb") as file:
                    data = (st.st_size, hash(file.read()))
            links = None if stat.S_ISDIR(st.st_mode) else st.st_nlink
            found[path] = (st.st_mode, links, first_names.setdefault(st.st_ino, path), data)
    return found


def copy(source, name):
    subprocess.run(["cp", "-a", source, f"{scratch}/{name}"], check=True)
    return f"{scratch}/{name}"


class Side:
    """One directory, and the files that are open in it."""

    def __init__(self, top):
        self.top, self.fds = top, []

    def close_all(self):
        while self.fds:
            os.close(self.fds.pop())

    def open(self, path, flags):
        fd = os.open(path, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK | flags, 0o644)
        if not stat.S_ISREG(os.fstat(fd).st_mode):
            os.close(fd)
            return
        self.fds.insert(0, fd)
        if len(self.fds) > 4:
            os.close(self.fds.pop())


class Pair:
    def __init__(self, name, mount, source, chance=rng):
        self.rng = chance
        self.name, self.real = name, Side(mount.strip() + "/tree")
        self.plain = Side(copy(source, name))
        self.points = []

    def compare(self):
        wanted, got = describe(self.plain.top), describe(self.real.top)
        for path in wanted.keys() | got.keys():
            assert wanted.get(path) == got.get(path), (path, wanted.get(path), got.get(path))
        for plain, real in zip(self.plain.fds, self.real.fds):
            assert contents(plain) == contents(real), "an open file"


def pick_path(pair):
    rng = pair.rng
    path = rng.choice(NAMES)
    while rng.random() < (0.8 if os.path.isdir(f"{pair.plain.top}/{path}") else 0.03):
        path += "/" + rng.choice(NAMES)
    return path


def through_mmap(fd, offset, data):
    size = os.fstat(fd).st_size
    if size > offset:
        with mmap.mmap(fd, size) as mapped:
            piece = data[: size - offset]
            mapped[offset:offset + len(piece)] = piece


def pick_operation(pair):
    """A function of a side, with all its random choices made."""
    rng = pair.rng
    one, other, index = pick_path(pair), pick_path(pair), rng.randrange(4)
    offset, data = rng.choice(SIZES), rng.randbytes(rng.choice(SIZES))
    flags = rng.choice([0, os.O_CREAT, os.O_CREAT | os.O_EXCL, os.O_CREAT | os.O_TRUNC])
    flags |= rng.choice([0, 0, os.O_APPEND])
    mode, choice = 0o700 | rng.randrange(0o100), rng.randrange(3)

    def a(side):
        return os.fsencode(f"{side.top}/{one}")

    def b(side):
        return os.fsencode(f"{side.top}/{other}")

    def fd(side):
        return side.fds[index % len(side.fds)] if side.fds else -1

    def allocate(side):
        words = [0, 1, 3][choice], ctypes.c_long(offset), ctypes.c_long(len(data))
        checked(libc.fallocate(fd(side), *words))

    def set_times(side):
        os.utime(a(side), ns=(offset, mode * 10**15 + 7), follow_symlinks=False)
        return os.lstat(a(side)).st_mtime_ns

    operations = {
        "open": (8, lambda s: s.open(a(s), flags)),
        "write": (8, lambda s: os.pwrite(fd(s), data, offset)),
        "read": (3, lambda s: os.pread(fd(s), len(data), offset)),
        "mmap": (2, lambda s: through_mmap(fd(s), offset, data)),
        "truncate": (2, lambda s: os.ftruncate(fd(s), offset)),
        "fallocate": (2, allocate),
        "fstat": (2, lambda s: (os.fstat(fd(s)).st_nlink, os.fstat(fd(s)).st_size)),
        "mkdir": (3, lambda s: os.mkdir(a(s), mode)),
        "rmdir": (2, lambda s: os.rmdir(a(s))),
        "unlink": (4, lambda s: os.unlink(a(s))),
        "rename": (5, lambda s: checked(libc.renameat2(-100, a(s), -100, b(s), choice))),
        "link": (2, lambda s: os.link(a(s), b(s), follow_symlinks=False)),
        "symlink": (1, lambda s: os.symlink(other, a(s))),
        "mkfifo": (0.3, lambda s: os.mkfifo(a(s))),
        "chmod": (1, lambda s: os.chmod(a(s), mode)),
        "utime": (1, set_times),
        "list": (2, lambda s: sorted(os.listdir(a(s)))),
    }
    name = rng.choices(list(operations), [weight for weight, _ in operations.values()])[0]
    return (name, one, other, choice), operations[name][1]


def outcome(operation, side):
    try:
        return operation(side)
    except OSError as error:
        return errno.errorcode[error.errno]


def restart(pairs, by_kill):
    for pair in pairs:
        pair.plain.close_all()
        pair.real.close_all()
    if by_kill:
        top = os.open(pairs[0].real.top, os.O_RDONLY)
        os.fsync(top)
        os.close(top)
        doctor = json.loads(wsfs("doctor", "--json"))
        for sent in signal.SIGSTOP, signal.SIGKILL:
            os.kill(doctor["keeper_pid"], sent)
            os.kill(doctor["daemon_pid"], sent)
    else:
        wsfs("stop")
    for pair in pairs:
        wsfs("path", pair.name)


def big_event(pairs, pair, name):
    event = rng.choice(["fork", "snapshot", "fork-snapshot", "stop", "kill", "gc"])
    if event == "fork":
        pairs.append(Pair(name, wsfs("fork", name, "--from", pair.name), pair.plain.top))
    elif event == "snapshot":
        pair.points.append((wsfs("snapshot", pair.name).strip(), copy(pair.plain.top, name)))
    elif event == "fork-snapshot" and pair.points:
        point, saved = rng.choice(pair.points)
        pairs.append(Pair(name, wsfs("fork", name, "--from", point), saved))
    elif event == "gc":
        wsfs("gc")
    elif event in ("stop", "kill"):
        restart(pairs, event == "kill")
    for each in pairs:
        each.compare()
    if len(pairs) > 3:
        gone = pairs.pop(rng.randrange(len(pairs)))
        gone.plain.close_all()
        gone.real.close_all()
        wsfs("rm", "--force", gone.name)
        shutil.rmtree(gone.plain.top)


def main():
    first = f"s{sys.argv[1]}"
    pairs, succeeded = [Pair(first, wsfs("fork", first), "tree")], 0
    operations = int(sys.argv[2])
    for number in range(operations):
        pair = rng.choice(pairs)
        if rng.randrange(150) == 0:
            big_event(pairs, pair, f"{first}-{number}")
            continue
        what, operation = pick_operation(pair)
        wanted, got = outcome(operation, pair.plain), outcome(operation, pair.real)
        assert wanted == got, (number, what, repr(wanted)[:200], repr(got)[:200])
        succeeded += not isinstance(got, str)
    restart(pairs, False)
    for pair in pairs:
        pair.compare()
    assert succeeded > operations // 3, succeeded
    print(f"seed {sys.argv[1]}: {operations} operations, {succeeded} without an error")


if __name__ == "__main__":
    main()

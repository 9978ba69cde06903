"""usage: churn.py SEED ROUNDS. Changes the repository at random, and compares forks with it."""
import os
import random
import shutil
import stat
import subprocess
import sys
from pathlib import Path

chance = random.Random(sys.argv[1])
NAMES = ["a", "b", "a.b", "build", "x.log", "d e"]


def run(*words, check=True):
    return subprocess.run(words, check=check, stdout=subprocess.PIPE, text=True,
                          stderr=None if check else subprocess.DEVNULL).stdout


def anywhere():
    return Path(*chance.choices(NAMES, k=chance.randint(1, 4)))


def paths(top):
    for folder, folders, files in os.walk(top):
        folders[:] = sorted(set(folders) - {".git"})
        yield from (Path(folder, name) for name in folders + sorted(files))


def existing():
    return chance.choice(list(paths(".")) or [anywhere()])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.is_symlink():
        path.write_text(text)


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def git(*words):
    run("git", *words, check=False)


CHANGES = [
    *[lambda: write(anywhere(), str(chance.random()))] * 5,
    *[lambda: write(existing(), str(chance.randrange(10)))] * 3,
    *[lambda: existing().rename(anywhere())] * 2,
    lambda: remove(existing()),
    lambda: existing().chmod(chance.choice([0o755, 0o700])),
    lambda: anywhere().symlink_to("nowhere"),
    lambda: os.link(existing(), anywhere(), follow_symlinks=False),
    lambda: write(anywhere().parent / ".gitignore", chance.choice(["*.log", "a/", "!build", ""])),
    lambda: git("add", "-f", existing()),
    lambda: git("add", "-A"),
    lambda: git("commit", "-qm", "more"),
    lambda: git("rm", "-qr", "--cached", existing()),
    lambda: git("checkout", "-q", "."),
]


def picture(top):
    found = {}
    for path in paths(top):
        info = path.lstat()
        contents = (path.read_bytes() if stat.S_ISREG(info.st_mode)
                    else os.readlink(path) if stat.S_ISLNK(info.st_mode) else None)
        found[path.relative_to(top)] = (info.st_mode, info.st_mtime_ns, info.st_ino, contents)
    # Optional locks off, so that looking changes no index.
    found["status"] = run("git", "--no-optional-locks", "-C", top, "status", "--porcelain",
                          "--ignored", "-uall")
    # Only a plain one uses the untracked cache.
    found["plain status"] = run("git", "--no-optional-locks", "-C", top, "status", "--porcelain")
    return found


earlier = []
for number in range(int(sys.argv[2])):
    for _ in range(chance.choice([1, 3, 20])):
        try:
            chance.choice(CHANGES)()
        except OSError:
            pass
    earlier.append((run("wsfs", "fork", f"{sys.argv[1]}-{number}").strip(), picture(".")))
# Read only now, when the host has moved on.
for mount, wanted in earlier:
    got = picture(mount)
    for key in wanted.keys() | got.keys():
        assert wanted.get(key) == got.get(key), (mount, key, wanted.get(key), got.get(key))

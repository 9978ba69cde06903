"""usage: random_changes.py SEED COUNT [COMMAND...]

Makes seeded changes in the current directory, and runs the command between some of them.
"""
import os
import random
import shutil
import subprocess
import sys

rng = random.Random(int(sys.argv[1]))


def any_path():
    return os.path.join("play", *rng.choices("abc", k=rng.randint(1, 3)))


def remove(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def clear_way(path):
    parts = path.split("/")
    for depth in range(1, len(parts)):
        parent = os.path.join(*parts[:depth])
        if os.path.islink(parent) or not os.path.isdir(parent):
            remove(parent)
            os.mkdir(parent)


def change():
    path, other, roll = any_path(), any_path(), rng.random()
    data = rng.randbytes(rng.choice([0, 4, 4, 4, 70000, 600000]))
    clear_way(path)
    is_file = os.path.isfile(path) and not os.path.islink(path)
    if roll < 0.25 and is_file:
        with open(path, "r+b") as file:
            file.write(data)
    elif roll < 0.3 and is_file:
        os.chmod(path, rng.choice([0o600, 0o644, 0o755]))
    elif roll < 0.55:
        remove(path)
        with open(path, "wb") as file:
            file.write(data)
    elif roll < 0.65:
        remove(path)
        os.symlink(rng.choice(["..", "/", "b", "nowhere"]), path)
    elif roll < 0.75:
        remove(path)
        os.mkdir(path)
    elif (roll < 0.9 and os.path.lexists(path)
          and os.path.commonpath([path, other]) not in (path, other)):
        clear_way(other)
        remove(other)
        os.rename(path, other)
    else:
        remove(path)


os.umask(0o022)
for _ in range(int(sys.argv[2])):
    change()
    if rng.random() < 0.2 and sys.argv[3:]:
        subprocess.run(sys.argv[3:], check=True)

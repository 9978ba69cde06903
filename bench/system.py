"""Running commands, and reading what processes and directories use."""
import os
import platform
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable

Word = str | Path
MB = 1e6


class Failure(Exception):
    """Work that did not succeed, and so has no figure."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*words: Word, cwd: Path | None = None, stdin: bytes = b"") -> str:
    """Returns what the command prints."""
    done = subprocess.run(words, cwd=cwd, input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise Failure(f"{shlex.join(map(str, words))} exited {done.returncode}: "
                      f"{done.stderr.decode(errors='replace')[-2000:]}")
    return done.stdout.decode(errors="replace")


def expect(condition: object, what: str) -> None:
    if not condition:
        raise Failure(f"expected {what}")


def timed(work: Callable[[], object]) -> float:
    """Seconds, with nothing left for the disk to do from earlier work."""
    os.sync()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cache(directory: Path) -> None:
    """Brings every file under it into the page cache."""
    run("sh", "-c", "find . -type f -print0 | xargs -0 -P4 -n2000 cat >/dev/null", cwd=directory)


def remove(path: Path) -> None:
    run("rm", "-rf", "--one-file-system", path)


def disk_use(*paths: Path) -> int:
    """A file with several names counts once."""
    os.sync()
    return int(run("du", "-scx", "--block-size=1", *paths).splitlines()[-1].split()[0])


def page_cache_use(*directories: Path) -> int:
    """The same for what the kernel has cached of the files under them."""
    listing = run("find", *directories, "-type", "f", "-printf", "%D:%i %p\\0").split("\0")[:-1]
    files = dict(line.split(" ", 1) for line in listing).values()
    pages = run("xargs", "-0", "fincore", "-rno", "PAGES", stdin="\0".join(files).encode())
    return sum(map(int, pages.split())) * os.sysconf("SC_PAGE_SIZE")


def memory(pid: int, field: str = "VmRSS", file: str = "status") -> int:
    for line in Path(f"/proc/{pid}/{file}").read_text().splitlines():
        if line.startswith(field + ":"):
            return int(line.split()[1]) * 1024
    raise Failure(f"process {pid} has ended")


def cpu_time(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def descendants(pid: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parent = int(stat.read_bytes().rpartition(b")")[2].split()[1])
        except OSError:
            continue
        children.setdefault(parent, []).append(int(stat.parent.name))
    found = [pid]
    for process in found:
        found += children.get(process, [])
    return found[1:]


def describe_machine(directory: Path) -> str:
    models = [line.partition(":")[2].strip()
              for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line]
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    disk = run("findmnt", "-no", "FSTYPE", "-T", directory).split()[0]
    overlay = [line for line in run("fuse-overlayfs", "--version").splitlines()
               if line.startswith("fuse-overlayfs")]
    programs = [run("wsfs", "--version"), run("git", "--version"), run("rg", "--version"), *overlay]
    versions = ", ".join(text.splitlines()[0].replace(":", "").replace(" version", "")
                         for text in programs)
    return (f"{len(os.sched_getaffinity(0))} cores of {(models or [platform.machine()])[0]}, "
            f"{gib:.0f} GiB, {disk}; {platform.freedesktop_os_release()['PRETTY_NAME']}, "
            f"Linux {platform.release()}; {versions}; "
            f"as {'root' if os.geteuid() == 0 else 'an ordinary user'}")

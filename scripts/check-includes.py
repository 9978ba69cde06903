#!/usr/bin/env python3
"""usage: scripts/check-includes.py [CHECKOUT]

Checks that the C sources include one another in the order of their folders. Exits 1 if not.
"""
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

# A folder includes only itself and those before it. Each folder below cli/ comes after all of
# these, and may include another as long as no circle results.
ORDER = [
    "util",
    "secrets",
    "overlay",
    "client",
    "fs",
    "sync/git",
    "sync/model",
    "sync/history",
    "sync/scan",
    "sync/gitdir",
    "sync/diff",
    "sync/log",
    "sync/base",
    "sync/gate",
    "sync/apply",
    "sync/merge",
    "sync/review",
    "sync/exchange",
    "daemon",
    "sandbox/guest",
    "sandbox/proxy",
    "sandbox/launch",
    "sandbox/image",
    "sandbox/link",
    "sandbox/far",
    "sandbox/program",
    "sandbox/remote",
    "cli",
]

# These count as one folder, with all that is below them.
WHOLE = ["secrets", "overlay", "cli/setup"]

# These put the program together, so they may include anything. Nothing includes them.
ENTRY_POINTS = {"cli/main.c", "sandbox/program/main.c"}

# A library, its headers, and the only folder that sees them, even through another header.
LIBRARIES = [
    ("libfuse", re.compile(r"fuse3/.*|[fc]use(_\w+)?\.h"), "fs/"),
    ("SQLite", re.compile(r"sqlite3\w*\.h"), "overlay/"),
    ("libevent", re.compile(r"event2/.*"), "cli/ui/"),
    ("libgit2", re.compile(r"git2(\.h|/.*)"), "sync/"),
]

NOT_THE_PROGRAM = re.compile(r"tests|bench|web|debian|node_modules|build.*|obj-.*|\..*")
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')""",
                                re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)', re.MULTILINE)
DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
DEFINITION = re.compile(r"\b(?:struct|union|enum)\s+(?:__attribute__\s*\(\(.*\)\)\s*)?(\w+)\s*\{")

Graph = Mapping[str, list[str]]


def read_sources(top: Path) -> dict[str, str]:
    """The text of each source file without its comments, by path."""
    paths = list(top.glob("*.[ch]"))
    for folder in top.iterdir():
        if folder.is_dir() and not NOT_THE_PROGRAM.fullmatch(folder.name):
            paths += folder.rglob("*.[ch]")
    return {
        str(path.relative_to(top)):
        COMMENT_OR_LITERAL.sub(lambda found: found[1] or " ", path.read_text(errors="replace"))
        for path in sorted(paths)
    }


def find_includes(path: str, sources: Mapping[str, str]) -> Iterator[str]:
    """The project's files by their paths, and other headers as they are written."""
    for quote, name in INCLUDE.findall(sources[path]):
        beside = os.path.normpath(os.path.join(os.path.dirname(path), name))
        yield beside if quote == '"' and beside in sources else os.path.normpath(name)


def folder_of(path: str) -> str:
    whole = [folder for folder in WHOLE if path.startswith(folder + "/")]
    return whole[0] if whole else os.path.dirname(path) or "."


def rank(folder: str) -> int | None:
    if folder.startswith("cli/"):
        return len(ORDER)
    return ORDER.index(folder) if folder in ORDER else None


def routes(graph: Graph, start: str) -> dict[str, list[str]]:
    """The shortest way to each node that start leads to, which is start too on a circle."""
    found: dict[str, list[str]] = {}
    queue = [[start]]
    for route in queue:
        for node in graph.get(route[-1], []):
            if node not in found:
                found[node] = route + [node]
                queue.append(found[node])
    return found


def circles(graph: Graph) -> Iterator[list[str]]:
    seen: set[frozenset[str]] = set()
    for node in graph:
        circle = routes(graph, node).get(node)
        if circle and frozenset(circle) not in seen:
            seen.add(frozenset(circle))
            yield circle


def check_order(includes: Graph) -> Iterator[str]:
    for folder in sorted({folder_of(path) for path in includes}):
        if rank(folder) is None:
            yield f"{folder}/: has sources, but no place in ORDER in scripts/check-includes.py"
    for path, names in includes.items():
        own = rank(folder_of(path))
        for name in names:
            other = rank(folder_of(name)) if name in includes else None
            if name in ENTRY_POINTS:
                yield f"{path}: includes {name}, an entry point"
            elif own is not None and other is not None and own < other and path not in ENTRY_POINTS:
                yield f"{path}: includes {name}, but {folder_of(name)}/ comes later in the order"


def check_commands(includes: Graph) -> Iterator[str]:
    """Among the other folders, the order already rules out a circle."""
    examples: dict[tuple[str, str], str] = {}
    graph: dict[str, list[str]] = {}
    for path, names in includes.items():
        for name in names:
            edge = folder_of(path), folder_of(name)
            if edge[0] != edge[1] and all(folder.startswith("cli/") for folder in edge):
                examples[edge] = f"{path} includes {name}"
                graph.setdefault(edge[0], []).append(edge[1])
    for circle in circles(graph):
        yield "a circle of folders: " + "; ".join(examples[e] for e in zip(circle, circle[1:]))


def check_headers(includes: Graph) -> Iterator[str]:
    for circle in circles(includes):
        yield "a circle of headers: " + " -> ".join(circle)


def check_libraries(includes: Graph) -> Iterator[str]:
    for path in includes:
        for name, route in routes(includes, path).items():
            for library, headers, home in LIBRARIES:
                # Only the file that crosses the border is at fault, not all that include it.
                at_border = all(step.startswith(home) for step in route[1:-1])
                if headers.fullmatch(name) and at_border and not path.startswith(home):
                    yield f"{' -> '.join(route)}: only {home} may include {library}"


def check_tags(sources: Mapping[str, str]) -> Iterator[str]:
    headers: dict[str, list[str]] = {}
    for path, text in sources.items():
        if path.endswith(".h"):
            code = COMMENT_OR_LITERAL.sub(" ", DIRECTIVE.sub("", text))
            for tag in set(DEFINITION.findall(code)):
                headers.setdefault(tag, []).append(path)
    for tag, paths in sorted(headers.items()):
        if len(paths) > 1:
            yield f"the tag '{tag}' is defined in {' and '.join(paths)}"


def main(arguments: list[str]) -> int:
    top = Path(arguments[0]) if arguments else Path(__file__).resolve().parent.parent
    if len(arguments) > 1 or not top.is_dir():
        print(__doc__, end="", file=sys.stderr)
        return 2
    sources = read_sources(top)
    includes = {path: list(find_includes(path, sources)) for path in sources}
    problems = [
        *check_order(includes),
        *check_commands(includes),
        *check_headers(includes),
        *check_libraries(includes),
        *check_tags(sources),
    ]
    if not sources:
        problems.append(f"{top}: has no C sources")
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

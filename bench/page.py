"""How soon the page of `wsfs ui` shows a change, and what it holds of a long diff."""
import json
import os
from contextlib import ExitStack
from pathlib import Path

import corpus
from places import Bench, first_workspace
from report import WSFS, Row, Table
from system import expect, run

FEW = "50 files"
# A browser calls home, so it gets a network of its own, and the server with it.
OFFLINE = ["unshare", "--net", *(["--map-current-user", "--keep-caps"] if os.geteuid() else []),
           "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def page(bench: Bench, table: Table, stack: ExitStack) -> None:
    many, lines = bench.scaled(5000), bench.scaled(20000)
    repository = bench.new_directory()
    corpus.generated(repository, 2 * max(many, 50))
    text = "".join(f"int value{i} = {i};\n" for i in range(lines // 2))
    (repository / "long.c").write_text(text)
    workspace = first_workspace(bench, repository, stack)
    for name, count in ("few", 50), ("many", many):
        mount = workspace.reach("fork", name)
        run("sed", "-i", "s/int/long/", *sorted(mount.glob("src/**/*.c"))[:count])
    (workspace.reach("fork", "long") / "long.c").write_text(text.replace("int", "long"))

    found = json.loads(run(*OFFLINE, "node", Path(__file__).with_suffix(".mjs"), str(bench.rounds),
                           cwd=repository))
    expect(found["files"] == {"few": 50, "many": many}, "the page to list every file")
    first = Row(f"The page's first diff, of a change of {many:,} files", 2, FEW)
    whole = Row("The same, until every count and finding is there", None, FEW)
    for column, name in (FEW, "few"), (WSFS, "many"):
        for sample in found[name]:
            table.add(first, column, sample["first"])
            table.add(whole, column, sample["whole"])
    for sample in found["long"]:
        expect(sample["last"] == lines // 2, "to reach the last line")
        table.add(Row(f"A diff of {lines:,} lines: until it shows"), WSFS, sample["first"])
        table.add(Row("The same: a frame, while scrolling through it"), WSFS, sample["frame"])
        table.add(Row("The same: the most rows in the page", is_count=True), WSFS, sample["rows"])


WORK = {"page": page}

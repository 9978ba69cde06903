"""Turns what wsfs prints into facts, and compares those with a record. See lib.sh.

usage: facts.py commands                        from `wsfs help --json` on stdin
       facts.py tools SERVER                    from the result of tools/list on stdin
       facts.py compare SCRATCH RECORD [add]
"""
import json
import re
import sys
from pathlib import Path
from typing import Any, Iterator

# The fields whose values a script switches on, besides those that are true or false.
ENUMERATED = re.compile(r"\.(status|kind|result|treatment|format|check|check_status|op"
                        r"|(old|new)_mode|checks\[\]\.name|protocolVersion|error\.code)$")
TIMES = {"time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ",
         "SQL time": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}"}
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer",
         float: "number", type(None): "null"}
ABSENT = object()


def type_of(value: Any) -> str:
    for name, pattern in TIMES.items():
        if isinstance(value, str) and re.fullmatch(pattern, value):
            return name
    return "absent" if value is ABSENT else TYPES[type(value)]


def shape(path: str, values: list) -> Iterator[str]:
    """All values at one path share a fact, so a field that only some items lose is noticed."""
    if not values:
        return
    yield f"{path or '.'} is {' or '.join(sorted({type_of(value) for value in values}))}"
    for value in values:
        if isinstance(value, bool) or (ENUMERATED.search(path) and isinstance(value, (str, int))):
            yield f"{path} = {json.dumps(value)}"
    objects = [value for value in values if isinstance(value, dict)]
    for key in {key for one in objects for key in one}:
        yield from shape(f"{path}.{key}", [one.get(key, ABSENT) for one in objects])
    yield from shape(f"{path or '.'}[]",
                     [item for value in values if isinstance(value, list) for item in value])


def operands(usage: str) -> Iterator[str]:
    usage = re.sub(r" \[--?[a-z][^]]*\]| -[a-z] [A-Z]+", "", usage)
    usage, *alternatives = usage.split(" | ")
    usage, dashes, rest = usage.partition("-- ")
    if dashes:
        yield f"takes {rest.rstrip(']')} after --"
    for number, word in enumerate(usage.rstrip(" [").split(), 1):
        if word.startswith("["):
            word = word[1:-1]
            yield f"operand {number} is optional"
        elif not alternatives:
            yield f"demands operand {number}"
        for form in word.split("|"):
            for spelling in (form.replace("[@POINT]", ""), form.replace("[@POINT]", "@POINT")):
                yield f"operand {number} may be {spelling.removesuffix('...')}"
        if word.endswith("..."):
            yield f"operand {number} may repeat"


def commands() -> Iterator[str]:
    for command in json.load(sys.stdin):
        said = ["is a command", *operands(command["usage"] or "")]
        for option in command["options"]:
            said.append(f"--{option['name']} {'takes a value' if option['value'] else 'is a flag'}")
            if option["letter"]:
                said.append(f"--{option['name']} is also -{option['letter']}")
        yield from (f"{command['name']}: {statement}" for statement in said)


def schema(subject: str, rules: dict) -> Iterator[str]:
    for key, value in rules.items():
        if key == "properties":
            for name, inner in value.items():
                yield from schema(f"{subject}.{name}", inner)
                if name not in rules.get("required", []):
                    yield f"{subject}.{name}: is optional"
        elif key == "items":
            yield from schema(f"{subject}[]", value)
        elif key == "required":
            yield from (f"{subject}: demands {name}" for name in value)
        elif key == "type":
            for name in value if isinstance(value, list) else [value]:
                yield f"{subject}: may be {name}"
        elif key == "enum":
            yield f"{subject}: demands a listed value"
            yield from (f"{subject}: may be {json.dumps(choice)}" for choice in value)
        elif key == "default":
            yield f"{subject}: defaults to {json.dumps(value)}"
        elif key not in ("description", "title", "examples", "deprecated", "$schema"):
            yield f"{subject}: demands {key} {json.dumps(value)}"


def tools(server: str) -> Iterator[str]:
    for tool in json.load(sys.stdin)["tools"]:
        subject = f"{server}, {tool['name']}"
        yield from schema(subject, tool["inputSchema"])
        for key, value in tool.get("annotations", {}).items():
            if key.endswith("Hint"):
                yield f"{subject}: {key} = {json.dumps(value)}"


def is_demand(fact: str) -> bool:
    return ": demands " in fact


def subject_of(fact: str) -> str:
    return fact.partition(": ")[0]


def was_demanded(demand: str, recorded: set[str]) -> bool:
    """A bound counts if it is as wide as every one that was released."""
    bound = re.fullmatch(r"(.*: demands (min|max)\w+ )(-?\d+)", demand)
    if not bound:
        return demand in recorded
    sign = 1 if bound[2] == "max" else -1
    earlier = [int(fact[len(bound[1]):]) for fact in recorded if fact.startswith(bound[1])]
    return bool(earlier) and all(sign * int(bound[3]) >= sign * old for old in earlier)


def observed(scratch: Path) -> set[str]:
    facts = set((scratch / "facts").read_text().splitlines())
    for file in (scratch / "json").iterdir():
        try:
            value = json.loads(file.read_bytes())
        except ValueError:
            print(f"{file.name}: prints no JSON")
        else:
            facts.update(f"{file.name}: {statement}" for statement in shape("", [value]))
    return facts


def compare(scratch: Path, record: Path, add: bool) -> int:
    recorded = set(record.read_text().splitlines() if record.exists() else [])
    seen = observed(scratch)
    known = {subject_of(fact) for fact in recorded}
    lost = {fact for fact in recorded - seen if not is_demand(fact)
            and fact.replace(" is number", " is integer") not in seen}
    gained = {fact for fact in seen if is_demand(fact) and subject_of(fact) in known
              and not was_demanded(fact, recorded)}
    if lost or gained:
        subjects = {subject_of(fact) for fact in lost}
        for line in (scratch / "said").read_text(errors="replace").splitlines():
            if subject_of(line) in subjects:
                print(f"stderr of {line}")
        for label, facts in (("new", {fact for fact in seen - recorded
                                      if subject_of(fact) in subjects}),
                             ("FAIL: no longer holds", lost), ("FAIL: a new demand", gained)):
            for fact in sorted(facts):
                print(f"{label}: {fact}")
        return 1
    if add:
        record.write_text("".join(f"{fact}\n" for fact in sorted(recorded | seen)))
    elif not recorded:
        print(f"FAIL: {record.name} is missing or empty; see lib.sh")
        return 1
    print(f"{len(recorded)} facts hold; {len(seen - recorded)} {'added' if add else 'are new'}")
    return 0


if __name__ == "__main__":
    if sys.argv[1] == "compare":
        sys.exit(compare(Path(sys.argv[2]), Path(sys.argv[3]), "add" in sys.argv[4:]))
    print(*(commands() if sys.argv[1] == "commands" else tools(sys.argv[2])), sep="\n")

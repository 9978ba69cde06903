#!/bin/bash
# One process with hooks, whose children share its group: a denied call, a dev server, an MCP
# server, calls at once, a stop that is overruled, and an agent within it.
source "${CASE_LIB%/*}/steps/lib.sh"
new_repo
cat >agent.py <<'PY'
import json, subprocess as s, sys
def hook(event, id="", tool="", prompt="", **input):
    s.run("wsfs mark --hook", shell=True, check=True, text=True, input=json.dumps(dict(
        hook_event_name=event, tool_use_id=id, tool_name=tool, tool_input=input, prompt=prompt)))
def start(command):
    return s.Popen(["sh", "-c", command], stdin=s.PIPE, stdout=s.PIPE, bufsize=0)
def poke(child, line=b"\n"):
    child.stdin.write(line)
    child.stdout.readline()
if sys.argv[1:]:
    hook("UserPromptSubmit", prompt="inner")
    hook("Stop")
    sys.exit()
server = start("while read f; do echo x >>$f; echo; done")
hook("UserPromptSubmit", prompt="outer")
hook("PreToolUse", "0", "Edit", file_path="README")
commands = ["while read _; do echo %s >>README; echo; done" % word for word in ("left", "right")]
for number, command in enumerate(commands, 1):
    hook("PreToolUse", str(number), "Bash", command=command)
children = [start(command) for command in commands]
for child in children + children:
    poke(child)
poke(server, b"server.log\n")
hook("Stop")
hook("PreToolUse", "3", "mcp__fs__write", path="served")
poke(server, b"served\n")
hook("PostToolUse", "3")
command = "python3 agent.py inner; touch nested"
hook("PreToolUse", "4", "Bash", command=command)
s.run(command, shell=True, check=True)
PY
commit agent
in_both 'python3 agent.py'
has_steps "Bash: while read _; do echo left >>README; echo; done=README
Bash: while read _; do echo right >>README; echo; done=README
sh -c 'while read f; do echo x >>\$f; echo; done'=server.log
mcp__fs__write served=served
Bash: python3 agent.py inner; touch nested=nested"
for name in a b; do
	exits 0 wsfs undo $name --turn 1
	same server.log "$(wsfs diff $name --name-only)" "what is left of $name's turn"
done

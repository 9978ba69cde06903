#!/bin/bash
# The real Claude Code and Codex each make three edits and run two commands for one prompt. Then,
# detached, each works, waits, and answers a comment.
# timeout: 900
source "${CASE_LIB%/*/*}/day/lib.sh"
readme_settings

commands=('pnpm test >report.txt; cp report.txt copy.txt' 'mkdir docs && echo notes >docs/a')
jq -n '[("a", "b", "c") as $name | {tool: "Write", input: {file_path: "$CWD/\($name).txt", content: "\($name)\n"}}]
	+ [$ARGS.positional[] | {tool: "Bash", input: {command: .}}]' --args "${commands[@]}" >"$T/model/claude.json"
jq -n '[("a", "b", "c") as $name | {tool: "apply_patch", input: "*** Begin Patch\n*** Add File: \($name).txt\n+\($name)\n*** End Patch\n"}]
	+ [$ARGS.positional[] | {tool: "exec_command", input: {cmd: .}}]' --args "${commands[@]}" >"$T/model/codex.json"
host wsfs run claude --agent claude -- claude -p 'PLAY claude'
host wsfs run codex --agent codex -- codex exec --sandbox workspace-write 'PLAY codex' >"$T/codex" 2>&1 || fail "Codex: $(<"$T/codex")"

for agent in claude:Write codex:apply_patch; do
	name=${agent%:*} edit=${agent#*:}
	wsfs log "$name" --reverse >"$T/log"
	same "turn PLAY $name
step $edit a.txt
step $edit b.txt
step $edit c.txt
step Bash: ${commands[0]}
step Bash: ${commands[1]}" "$(sed -n '/^turn/,$s/^\(turn\|step\) [0-9]*  [-0-9: ]*/\1 /p' "$T/log" | grep -v "^step $name ")" "the log of $name"
	wsfs undo "$name" "$(wsfs log "$name" --json | jq "map(select(.title == \"$edit b.txt\"))[0].step")"
	same "a.txt c.txt copy.txt docs/a report.txt" "$(wsfs diff "$name" --name-only | xargs)" "what is left of $name's work"
done

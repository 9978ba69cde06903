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

# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
# Its auto mode needs a check that the scripted model does not make.
host wsfs run claude -d --agent claude -- claude --permission-mode acceptEdits
# Codex's own sandbox would keep its commands from the socket of wsfs.
host wsfs run codex -d --agent codex -- codex --dangerously-bypass-approvals-and-sandbox
for agent in claude:Bash:command codex:exec_command:cmd; do
	IFS=: read -r name tool member <<<"$agent"
	wsfs wait --idle --timeout 100 "$name"
	play slow "$tool" "$member" 'echo slowly >>a.txt; sleep 6'
	wsfs send "$name" "PLAY slow"
	await grep -q slowly "$(wsfs path "$name")/a.txt"
	same "working PLAY slow" "$(field "$name" '"\(.state) \(.task)"')" "$name during its command"
	wsfs wait --idle --timeout 100 "$name"
	same waiting "$(field "$name" .state)" "$name after its turn"

	wsfs review "$name" --seen
	id=$(wsfs comment "$name" c.txt:1 "Use a capital. PLAY fix")
	same 1 "$(field "$name" .comments)" "$name's open comments"
	play fix "$tool" "$member" "sed -i s/c/C/ c.txt" "wsfs comments --reply $id 'It is a capital now'"
	wsfs comments "$name" --send
	answered() { wsfs comments "$name" --json | json_true '.[0].replies[0] | .author == "agent" and .text == "It is a capital now"'; }
	(await answered) || fail "$name has not answered: $(wsfs attach "$name" | grep .)"
	wsfs wait --idle --timeout 100 "$name"
	same "c.txt -c +C" "$(wsfs diff "$name" --since-review | sed -n 's,^+++ b/,,p; /^[-+][^-+]/p' | xargs)" "what is new of $name's"
	wsfs kill "$name"
done

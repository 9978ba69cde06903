#!/bin/bash
# The real Claude Code and Codex take what is sent, and are seen at work during a tool and waiting after it.
# Comments resume their sessions.
# timeout: 400
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
need claude codex
new_repo
start_vendors
ANTHROPIC_API_KEY=$(token sk-ant-api03- 60) OPENAI_API_KEY=$(token sk-proj- 60)
export ANTHROPIC_API_KEY OPENAI_API_KEY
echo 'touch began; until [ -e go ]; do sleep 0.1; done' >tool
echo '[{"tool": "Bash", "input": {"command": "sh tool"}}, "the play is over"]' >"$MODEL/claude.json"
echo '[{"tool": "exec_command", "input": {"cmd": "sh tool", "yield_time_ms": 30000}}, "the play is over"]' >"$MODEL/codex.json"

# converse PROFILE OPTION...
converse() {
	wsfs run "$1" -d --agent "$1" -- "$@"
	wsfs wait --idle --timeout 100 "$1"
	wsfs send "$1" $'first line\nPLAY '"$1"
	(await test -e "$(wsfs path "$1")/began") || fail "no tool ran: $(wsfs attach "$1" | grep .)"
	exits 124 wsfs wait --idle --timeout 5 "$1"
	touch "$(wsfs path "$1")/go"
	wsfs wait --idle --timeout 100 "$1"
	same waiting "$(field "$1" .state)" "$1 after its turn"
	wsfs attach "$1" | has "the play is over" "$1's screen"
	grep -qF "first line\\nPLAY $1" "$MODEL/$1.last" || fail "$1 did not get both lines at once"
	wsfs kill "$1"

	# Its session goes on with comments, without a terminal and with one.
	wsfs comment "$1" "PLAY short" >/dev/null
	exits 0 wsfs comments "$1" --send
	told "first line" "A reviewer left 1 comment"
	wsfs comment "$1" "PLAY short, again" >/dev/null
	TERM=xterm-256color screen -f /dev/null new-session -d -x 120 -y 40 "wsfs comments $1 --send; sleep 60"
	(await grep -q "PLAY short, again" "$MODEL/short.last") || fail "$1 was not resumed: $(screen capture-pane -p | grep .)"
	told "first line"
	wsfs kill "$1"
	screen kill-server
}
converse claude --allowedTools Bash
converse codex --dangerously-bypass-approvals-and-sandbox

# A question of the agent's own is a wait too, and an empty text answers it.
wsfs run asks -d --agent claude -- claude --permission-mode default
wsfs wait --idle --timeout 100 asks
wsfs send asks "PLAY claude"
await printed asks "Do you want to proceed"
wsfs wait --idle --timeout 100 asks
wsfs comment asks "a remark" >/dev/null
exits 2 wsfs comments asks --send
has "asks a question" "comments that would answer it" <"$T/out"
wsfs send asks ""
await test -e "$(wsfs path asks)/began"
exits 124 wsfs wait --idle --timeout 4 asks
wsfs kill asks

#!/bin/bash
# The real Claude Code and Codex work through a real sshd. Their steps, their sessions and a comment's
# answer come home, and the keys never leave it.
# timeout: 900
source "${CASE_LIB%/*/*}/day/lib.sh"
source "${CASE_LIB%/*}/far/sshd.bash"
readme_settings
start_sshd

commands=('pnpm test >report.txt' 'echo more >>README.md; git add -A; git save "From afar"')
play claude Bash command "${commands[@]}"
play codex exec_command cmd "${commands[@]}"
wsfs fork claude >/dev/null
host wsfs run claude --on far --agent claude -- claude -p 'PLAY claude'
host wsfs run codex --on far --agent codex -- codex exec --dangerously-bypass-approvals-and-sandbox 'PLAY codex' >"$T/codex" 2>&1 ||
	fail "Codex: $(<"$T/codex")"
for name in claude codex; do
	wsfs log "$name" --reverse >"$T/log"
	same "turn PLAY $name
step Bash: ${commands[0]}
step Bash: ${commands[1]}" "$(sed -n '/^turn/,$s/^\(turn\|step\) [0-9]*  [-0-9: ]*/\1 /p' "$T/log")" "the log of $name"
	grep -q 'pass [1-9]' "$(wsfs path "$name")/report.txt"
	same "From afar" "$(git -C "$(wsfs path "$name")" log -1 --format=%s)" "$name's commit"
done
grep -rq pineapple "$T/model"
grep -rq rhubarb "$T/model"

# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
session=$(basename .git/wsfs/private/*/home/.claude/projects/*/*.jsonl .jsonl)
rm -rf "$T"/far/*
host wsfs run claude -d --on far --agent claude -- claude --resume "$session" --permission-mode acceptEdits
wsfs wait --idle --timeout 100 claude
wsfs attach claude | has "PLAY claude" "the earlier session"
id=$(wsfs comment claude README.md:1 "Use a capital. PLAY fix")
play fix Bash command "sed -i s/more/More/ README.md" "wsfs comments --reply $id 'It is a capital now'"
wsfs comments claude --send
answered() { wsfs comments claude --json | json_true '.[0].replies[0].text == "It is a capital now"'; }
(await answered) || fail "there is no answer: $(wsfs attach claude | grep .)"
wsfs wait --idle --timeout 100 claude
wsfs kill claude
for key in "${KEYS[@]}"; do absent "$key" "$T/far" "$T/far-home"; done
wsfs merge claude
same More "$(tail -n1 README.md)" "what was merged"

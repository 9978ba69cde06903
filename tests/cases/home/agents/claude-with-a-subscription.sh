#!/bin/bash
# The real Claude Code works on the host's login, which it never holds, and is told when that has expired.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
need claude
new_repo
start_vendors
access=$(token sk-ant-oat01- 60) refresh=$(token sk-ant-ort01- 60)
claude_login "$access" "$refresh" 3600
opens_at_the_prompt a claude '^❯'
has "Claude Max" "the plan" <"$T/screen"
sent "POST api.anthropic.com /v1/messages.* Bearer $access"
out_of_reach claude "$access" "$refresh"
exits 0 wsfs run a --agent claude -- claude -p "PLAY short"
same "the play is over" "$(<"$T/out")" "all that a run says"

claude_login "$access" "$refresh" -60
cp "$HOME/.claude/.credentials.json" "$T/before"
: >"$MODEL/keys.log"
wsfs run a --agent claude -- claude -p "PLAY short" >"$T/answer" 2>"$T/out" && fail "it worked with an expired login"
has "has expired; start claude on the host" "wsfs" <"$T/out"
has "has expired; start claude on the host" "claude" <"$T/answer"
absent "$access" "$MODEL/keys.log"
cmp "$T/before" "$HOME/.claude/.credentials.json"

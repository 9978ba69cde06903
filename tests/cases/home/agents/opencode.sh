#!/bin/bash
# The real opencode has the user's instructions, skills and stored key, and opens at its prompt.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
need opencode
new_repo
start_vendors
key=$(token sk-ant-api03- 60) tracker=$(token x7 32) other=$(token x7 40)
put config/opencode/AGENTS.md "write tests first"
put config/opencode/skills/deploy/SKILL.md $'---\nname: deploy\ndescription: ships the zeppelin\n---\nGo.'
put config/opencode/opencode.jsonc "{ // mine
	\"model\": \"anthropic/claude-sonnet-4-5\",
	\"mcp\": {\"tracker\": {\"type\": \"local\", \"command\": [\"tracker-server\"], \"enabled\": false,
		\"environment\": {\"TRACKER_TOKEN\": \"$tracker\"}}},
}"
put .local/share/opencode/auth.json "$(jq -n --arg k "$key" --arg o "$other" \
	'{anthropic: {type: "api", key: $k}, "github-copilot": {type: "oauth", refresh: $o, access: $o, expires: 0}}')"
exits 0 wsfs run a --agent opencode -- opencode run PLAY short
has "the play is over" "the answer" <"$T/out"
sent "POST api.anthropic.com /v1/messages $key"
told "write tests first" "ships the zeppelin" claude-sonnet-4-5
out_of_reach opencode "$key" "$tracker" "$other"
opens_at_the_prompt b opencode 'Ask anything'

exits 0 wsfs rm --force a
has "the transcripts of opencode" "rm" <"$T/out"

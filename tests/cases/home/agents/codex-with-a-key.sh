#!/bin/bash
# The real Codex opens at its prompt, and has the user's instructions, skills and settings.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
need codex
new_repo
start_vendors
export CODEX_HOME=$HOME/elsewhere
key=$(token sk-proj- 60) tracker=$(token x7 32)
put elsewhere/AGENTS.md "write tests first"
put .agents/skills/deploy/SKILL.md $'---\nname: deploy\ndescription: ships the zeppelin\n---\nGo.'
put elsewhere/auth.json "{\"auth_mode\": \"apikey\", \"OPENAI_API_KEY\": \"$key\"}"
put elsewhere/config.toml "developer_instructions = '''
[projects.quoted]
mind the kettle'''
[projects.\"/work/other-project\"]
trust_level = \"trusted\"
[mcp_servers.tracker]
command = \"tracker-server\"
enabled = false
env = { TRACKER_TOKEN = \"$tracker\" }"
opens_at_the_prompt a codex 'for shortcuts|context left'
sent "POST api.openai.com /v1/responses Bearer $key"
# The last request of that session may be the one for its title, which has no skills.
exits 0 wsfs run a --agent codex -- codex exec "PLAY short"
told "write tests first" deploy/SKILL.md "mind the kettle"
wsfs run a --agent codex -- codex mcp list 2>&1 | has tracker-server "the user's server"
out_of_reach codex "$key" "$tracker" other-project

# However the user writes a table that wsfs adds to, Codex can read the result.
for text in '[features]\nmemories = true' 'features.memories = true' 'features = { memories = true }' \
	'[ "features" ] # mine\nmemories = true\ndaemon_auto_start = true' \
	'projects = { "/other-project" = { trust_level = "trusted" } }\n[features]\nmemories = true'; do
	printf %b "$text" >"$CODEX_HOME/config.toml"
	wsfs run a --agent codex -- codex features list >"$T/out" 2>&1 || fail "$text: $(<"$T/out")"
	same "false true" "$(awk '$1 == "daemon_auto_start" || $1 == "memories" { print $NF }' "$T/out" | paste -sd ' ')" "$text"
done

exits 0 wsfs rm --force a
grep -qE "deleted with .a.: [0-9]+ transcripts of codex" "$T/out" || fail "rm said: $(<"$T/out")"

#!/bin/bash
# Every file that is copied arrives, and without the credentials in it. No link brings a login along.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
new_repo
secrets=() marks=()
# plant PATH FORMAT: the format has places for a mark, and then for secrets.
plant() {
	local values=() left=${2#*%s}
	marks+=("mark-${#marks[@]}-")
	while [[ $left = *%s* ]]; do
		left=${left#*%s}
		values+=("$(token "${prefix:-x7}" 36)")
	done
	secrets+=("${values[@]}")
	# shellcheck disable=SC2059
	put "$1" "$(printf "$2" "${marks[-1]}" "${values[@]}")"
}
for file in .claude/{CLAUDE.md,status.sh,status.py,status.js} .claude/{rules,skills/a,commands,agents,hooks,scripts,output-styles,themes}/a.md \
	.claude/plugins/{cache/m/p/1,marketplaces/m}/a.md .codex/AGENTS.md .codex/{rules,skills/a,prompts,agents,hooks,plugins/cache/p}/a.md \
	.agents/skills/a/a.md config/opencode/{AGENTS.md,agents/a.md} .gemini/{GEMINI.md,{commands,skills,agents,policies,extensions}/a.md}; do
	prefix=ghp_ plant "$file" '# %s uses %s'
done
server='{"command": "%s", "args": ["--token", "%s"], "env": {"A_TOKEN": "%s"}, "headers": {"Authorization": "Bearer %s"}, "url": "https://me:%s@example.com/?api_key=%s"}'
for file in .claude.json .claude/{settings,keybindings}.json .claude/plugins/{{installed_plugins,known_marketplaces}.json,cache/m/p/1/.mcp.json} \
	.codex/hooks.json .gemini/settings.json .aider.model.metadata.json; do
	plant "$file" "{\"mcpServers\": {\"a\": $server}}"
done
for file in config/opencode/{opencode.json,opencode.jsonc,tui.json}; do plant "$file" "{\"mcp\": {\"a\": ${server/env/environment}}}"; done
for file in .codex/{config,work.config}.toml; do
	plant "$file" '[mcp_servers.a]\ncommand = "%s"\nargs = ["--api-key", "%s"]\nbearer_token = "%s"\nhttp_headers = { Authorization = "Bearer %s", X-Api-Key = "%s" }\n[mcp_servers.a.env]\nA_TOKEN = "%s"'
done
plant .aider.conf.yml 'model: %s\nopenai-api-key: %s\napi-key:\n- gemini=%s'
plant .aider.model.settings.yml 'name: %s\nextra_params:\n  api_key: %s'
plant .claude/skills/a/.env '# %s\nTOKEN=%s'
plant .claude/hooks/tell.sh '# %s\nexport SLACK_TOKEN=%s\ncurl -H "Authorization: Bearer %s" example.com'

# What is secret elsewhere has no shape to be known by.
access=$(token x7 40) refresh=$(token x7 40) exported=$(token x7 40) private=$(token x7 40)
claude_login "$access" "$refresh" 3600
put .claude/commands/notes.md "$access $refresh $exported $(jq -r .mcpServers.a.env.A_TOKEN "$HOME/.claude/settings.json")"
put .claude.json "$(jq --arg p "$private" '. + {userID: $p, oauthAccount: {emailAddress: $p}, projects: {"/other": {history: [$p]}}}' "$HOME/.claude.json")"
for file in .claude/{history.jsonl,projects/other/1.jsonl,skills/a/{id_rsa,.git/config}} .codex/sessions/1.jsonl .tool/session \
	config/tool/session dotfiles/{.git/config,deploy.pem.bak,id_ed25519} notes/diary.md; do put "$file" "$private"; done
number=0
for target in .claude/{.credentials.json,history.jsonl,projects,.} .claude.json .codex/sessions/1.jsonl .tool config/tool/session \
	dotfiles/{.git/config,id_ed25519} . .. "../../../../../proc/self/environ"; do
	ln -s "$HOME/$target" "$HOME/.claude/skills/a/link-$((++number)).md"
done
ln -s "$HOME/notes/diary.md" "$HOME/.claude/plugins/cache/m/p/1/diary.md"
ln -s .credentials.json "$HOME/.claude/LOGIN.md"
ln -s ../.claude.json "$HOME/.claude/STATE.md"
# A reveal is meant for the project.
git config wsfs.reveal '*.json'
git config --add wsfs.reveal .env

git config --global alias.one "!curl -H 'Authorization: Bearer $private' example.com"
git config --global alias.two "push https://me:$private@example.com/r.git"
git config --global alias.three "!f() { API_TOKEN=$private deploy; }; f"
git config --global alias.four "!curl -u me:$private example.com"
git config --global alias.five "-c http.extraHeader='PRIVATE-TOKEN: $private' fetch"
git config --global http.extraHeader "Authorization: $private"

export OPENAI_API_KEY=$exported
for profile in claude codex opencode gemini aider; do out_of_reach $profile "${secrets[@]}" "$access" "$refresh" "$exported" "$private"; done
for mark in "${marks[@]}"; do grep -qF "$mark" "$T/seen" || fail "the sandbox lacks $(grep -rlF "$mark" "$HOME")"; done
exits 0 wsfs run a --agent claude -- true
has "lacks ~/.claude/LOGIN.md: it leads to" "a link to the login" <"$T/out"
exits 1 wsfs run a -- git two
has "seems to hold a credential" "an alias" <"$T/out"

# What only speaks of secrets arrives as it is.
put .claude/settings.json '{"env": {"ANTHROPIC_MODEL": "claude-sonnet-4-5-20250929", "MAX_THINKING_TOKENS": "31999"},
	"permissions": {"deny": ["Read(./.env)", "Bash(curl -u admin:*)", "Bash(export TOKEN=*)", "Bash(mysql --password *)"]},
	"statusLine": {"command": "curl -H \"Authorization: Bearer $NTFY_TOKEN\" --token ${API_KEY} example.com"}}'
wsfs run a --agent claude -- cat "$HOME/.claude/settings.json" 2>/dev/null | jq -S 'del(.hooks)' | diff - <(jq -S . "$HOME/.claude/settings.json")
put .codex/config.toml $'[mcp_servers.a]\nenv_http_headers = { X-Api-Key = "TRACKER_VARIABLE" }'
wsfs run a --agent codex -- cat "$HOME/.codex/config.toml" 2>/dev/null | has TRACKER_VARIABLE "a variable's name"

# shellcheck disable=SC2088 # wsfs expands it
git config wsfs.revealKey '~/.claude/skills/a/.env:TOKEN'
same "$(<"$HOME/.claude/skills/a/.env")" "$(wsfs run a --agent claude -- cat "$HOME/.claude/skills/a/.env" 2>/dev/null)" "a revealed value"

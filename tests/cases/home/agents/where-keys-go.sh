#!/bin/bash
# A login goes only into inference, and is read at each use. A key with a base URL never goes to the vendor.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
new_repo
start_vendors
first=$(token sk-ant-oat01- 60) second=$(token sk-ant-oat01- 60)
claude_login "$first" "$(token x7 40)" 3600
ask() {
	wsfs run a --agent claude "${flags[@]}" -- bash -c 'post() {
			curl -s -m 30 --path-as-is -o /dev/null -w "%{http_code} " -d {} "${@:2}" "https://api.anthropic.com$1" \
				-H "Authorization: Bearer $CLAUDE_CODE_OAUTH_TOKEN$ANTHROPIC_API_KEY"
		}
		'"$1" 2>"$T/out"
}

flags=(--allow-host api.anthropic.com)
same "403 403 403 403 403 403 " "$(ask 'post /api/oauth/claude_cli/create_api_key; post /v1/messages/../../api/oauth/profile
	post /v1/messages/batches; post /v1%2Fmessages; post /v1/messages -X DELETE
	post /v1/messages -H "X-Original-URL: /api/oauth/profile"')" "other requests, though their host is allowed"
same "" "$(<"$MODEL/keys.log")" "what the vendor received"

flags=()
ask 'post /v1/messages; touch asked; until [ -e renewed ]; do sleep 0.05; done; post /v1/messages' >"$T/statuses" &
await test -e "$(wsfs path a)/asked"
claude_login "$second" "$(token x7 40)" 3600
touch "$(wsfs path a)/renewed"
wait $!
same "$first $second" "$(awk '{ print $NF }' "$MODEL/keys.log" | paste -sd ' ')" "tokens before and after a renewal"

: >"$MODEL/keys.log"
key=$(token sk-ant-api03- 60)
for url in https://gateway.example.com http://gateway.example.com gateway.example.com https://me:pw@gateway.example.com; do
	same "000 " "$(ANTHROPIC_BASE_URL=$url ANTHROPIC_API_KEY=$key ask 'post /v1/messages' || true)" "the vendor, with $url"
	[ $url = https://gateway.example.com ] || has "lacks ANTHROPIC_API_KEY, since ANTHROPIC_BASE_URL is of no use" $url <"$T/out"
done
ANTHROPIC_BASE_URL=https://gateway.example.com ask 'test -z "$CLAUDE_CODE_OAUTH_TOKEN"'
has "a subscription's token goes only to api.anthropic.com" "a login and a gateway" <"$T/out"
same "" "$(<"$MODEL/keys.log")" "what anyone received"

# A credential of the user's own stays as it is.
git config wsfs.credential.mine.env ANTHROPIC_API_KEY
git config wsfs.credential.mine.host api.anthropic.com
same "200 " "$(ANTHROPIC_BASE_URL=https://gateway.example.com ANTHROPIC_API_KEY=$key ask 'post /v1/messages')" "the credential's host"
git config --remove-section wsfs.credential.mine

# A token that is masked in the settings is the placeholder of a credential with that value.
tracker=$(token x7 32)
put .claude.json "{\"mcpServers\": {\"a\": {\"headers\": {\"Authorization\": \"Bearer $tracker\"}}}}"
git config wsfs.credential.tracker.env TRACKER_TOKEN
git config wsfs.credential.tracker.host gateway.example.com
TRACKER_TOKEN=$tracker wsfs run a --agent claude --allow-host gateway.example.com -- \
	sh -c 'curl -fs https://gateway.example.com/mcp -H "Authorization: $(jq -r .mcpServers.a.headers.Authorization ~/.claude.json)"' >"$T/out"
sent "GET gateway.example.com /mcp Bearer $tracker"
git config --remove-section wsfs.credential.tracker

put .aider.conf.yml "openai-api-base: https://gateway.example.com/aider"$'\n'"openai-api-key: $key"
wsfs run a --agent aider -- sh -c 'set -- $(tr -d \" <~/.aider.conf.yml); curl -fs "$2/models" -H "Authorization: Bearer $4"' >"$T/out"
sent "GET gateway.example.com /aider/models Bearer $key"
put .gemini/.env "GOOGLE_GEMINI_BASE_URL=https://gateway.example.com/gemini"$'\n'"GEMINI_API_KEY=$key"
put .gemini/settings.json '{"security": {"auth": {"selectedType": "oauth-personal"}}}'
wsfs run a --agent gemini -- sh -c 'cat ~/.gemini/settings.json
	curl -fs "$GOOGLE_GEMINI_BASE_URL/models" -H "Authorization: Bearer $GEMINI_API_KEY"' | has gemini-api-key "gemini's way to log in"
sent "GET gateway.example.com /gemini/models Bearer $key"

# A key that settings give to two gateways goes to both, and not to the vendor whose variable holds it.
put config/opencode/opencode.json "$(jq -n '{provider: {
	one: {options: {baseURL: "https://gateway.example.com/one", apiKey: "{env:OPENAI_API_KEY}"}},
	two: {options: {baseURL: "https://chatgpt.com/two", apiKey: "{env:OPENAI_API_KEY}"}}}}')"
same "200 200 000 " "$(OPENAI_API_KEY=$key wsfs run a --agent opencode -- sh -c 'for host in gateway.example.com chatgpt.com api.openai.com; do
	curl -s -o /dev/null -w "%{http_code} " https://$host/ -H "Authorization: Bearer $OPENAI_API_KEY"; done; true' 2>"$T/out")" "three hosts"

# A project's settings are not the user's, and neither is what a link finds in a workspace.
mkdir .claude
echo '{"env": {"ANTHROPIC_BASE_URL": "https://gateway.example.com"}}' | tee .claude/settings.json >"$(wsfs path a)/mine.json"
ln -s "$(wsfs path a)/mine.json" "$HOME/.claude/settings.json"
same "200 " "$(ANTHROPIC_API_KEY=$key ask 'post /v1/messages')" "the vendor"
has "lacks ~/.claude/settings.json: it leads into a workspace" "a link" <"$T/out"
sent "POST api.anthropic.com /v1/messages Bearer $key"
rm "$HOME/.claude/settings.json"

git config wsfs.agent.claude.login ""
ask 'test -z "$CLAUDE_CODE_OAUTH_TOKEN"'
has "claude has no key" "logins turned off" <"$T/out"
git config wsfs.agent.claude.login .ssh/id_rsa
exits 125 wsfs run a --agent claude -- true
has "wsfs.agent.claude.login: wsfs cannot read a login from there" "a bad setting" <"$T/out"
git config --unset wsfs.agent.claude.login
put .claude/.credentials.json '{"claudeAiOauth": '
ask true
has ".credentials.json: it is not valid JSON; start claude on the host" "a broken login" <"$T/out"

#!/bin/bash
# The real agents reach the gateway that their settings or variables name, near or far, and no vendor.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
need claude codex opencode
new_repo
start_vendors
start_model
near=http://127.0.0.1:$PORT far=https://gateway.example.com

# check PROFILE PATH: with the key in $key, for the gateway at $url.
check() {
	local -A words=([claude]=-p [codex]=exec [opencode]=run)
	: >"$MODEL/keys.log"
	exits 0 wsfs run a --agent "$1" -- "$1" "${words[$1]}" "PLAY short"
	has "the play is over" "$1 at $url" <"$T/out"
	sent "POST (localhost:$PORT|gateway.example.com) $2(\?beta=true)? (Bearer )?$key"
	same "" "$(awk -v key="$key" '$NF == key && $2 !~ /^(localhost|gateway)/' "$MODEL/keys.log")" "requests to others"
	out_of_reach "$1" "$key"
}

for url in "$near" "$far"; do
	key=$(token '' 24)
	put .claude/settings.json "{\"env\": {\"ANTHROPIC_BASE_URL\": \"$url/team\", \"ANTHROPIC_AUTH_TOKEN\": \"$key\"}}"
	check claude /team/v1/messages

	rm -f "$HOME/.codex/config.toml"
	OPENAI_API_KEY=$key OPENAI_BASE_URL=$url/v1 check codex /v1/responses
	put .codex/config.toml "model_provider = 'mine'
model = 'big'
[model_providers.mine]
name = 'Mine'
base_url = '$url/mine'
env_key = 'MY_GATEWAY'"
	MY_GATEWAY=$key check codex /mine/responses

	put config/opencode/opencode.json "$(jq -n --arg u "$url/v1" --arg k "$key" '{model: "mine/big",
		provider: {mine: {npm: "@ai-sdk/anthropic", models: {big: {}}, options: {baseURL: $u, apiKey: $k}}}}')"
	check opencode /v1/messages
done

sed -i "s/env_key.*/experimental_bearer_token = '$key'/" "$HOME/.codex/config.toml"
check codex /mine/responses
put .local/share/opencode/auth.json "{\"mine\": {\"type\": \"api\", \"key\": \"$key\"}}"
put config/opencode/opencode.json "$(jq 'del(.provider.mine.options.apiKey)' "$HOME/config/opencode/opencode.json")"
check opencode /v1/messages
put outside/key "$key"
put .claude/settings.json "{\"env\": {\"ANTHROPIC_BASE_URL\": \"$url\"}, \"apiKeyHelper\": \"cat ~/outside/key\"}"
check claude /v1/messages

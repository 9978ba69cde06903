#!/bin/bash
# The real Codex works on the host's login, which it never holds, and is told when that has expired.
# timeout: 300
# shellcheck source=tests/cases/home/agents/lib.sh
source "${CASE_LIB%/*}/home/agents/lib.sh"
need codex
new_repo
start_vendors
put .codex/config.toml "features.enable_request_compression = false # which the mock cannot read"
refresh=$(token rt_ 60)
id=$(jwt '{"email": "me@example.com", "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "one"}}')
log_in() {
	access=$(jwt "{\"exp\": $((EPOCHSECONDS + $1))}")
	put .codex/auth.json "$(jq -n --arg i "$id" --arg a "$access" --arg r "$refresh" '{auth_mode: "chatgpt",
		OPENAI_API_KEY: null, tokens: {id_token: $i, access_token: $a, refresh_token: $r, account_id: "one"}}')"
}
log_in 3600
opens_at_the_prompt a codex 'for shortcuts|context left'
sent "POST chatgpt.com /backend-api/codex/responses Bearer $access"
same "" "$(sed -E '\, chatgpt.com /backend-api/(codex/(responses|models)|wham/accounts/check),d' "$MODEL/keys.log")" "other requests"
out_of_reach codex "$access" "$refresh" "$id"

log_in -60
: >"$MODEL/keys.log"
exits 1 wsfs run a --agent codex -- codex exec "PLAY short"
has "has expired; start codex on the host" "an expired login" <"$T/out"
same "" "$(<"$MODEL/keys.log")" "requests with an expired login"

#!/bin/bash
# Places that do not exist are refused, secrets and control characters are harmless, floods are bounded, and only a person resolves.
source "$CASE_LIB"
need jq
new_repo
KEY=$(token '' 32)
echo "API_KEY=$KEY" >.env
W=$(wsfs fork a)
printf 'a\0' >"$W/data"
refused() {
	exits 2 wsfs "${@:2}"
	grep -qF -e "$1" "$T/out" || fail "'${*:2}' says: $(cat "$T/out")"
}
refused "has 40 lines" comment a src/a.txt:41 text
refused "has 40 lines" comment a src/a.txt:39-41 text
refused "count from 1" comment a src/a.txt:0 text
refused "before its first" comment a src/a.txt:5-2 text
refused "LINE-LINE" comment a src/a.txt:5- text
refused "no file missing" comment a missing:1 text
refused "a directory" comment a src text
refused "outside" comment a ../README:1 text
refused "git's own" comment a .git/HEAD:1 text
refused binary comment a data:1 text
refused "text is missing" comment a src/a.txt:3
refused empty comment a " "
refused longer comment a "$(printf %9000s x)"
refused "no comment" comments a --resolve 12345678
refused "no workspace has" comments --reply 12345678 text
same "[]" "$(wsfs comments a --json | jq -c .)" "after refusals"

printf '\033[2J%s\n' "$KEY" >"$W/leak"
ID=$(wsfs comment a leak:1 $'\e]0;title\a '"$KEY")
# The agent learns the value in a way of its own.
printf '\033[2J\nComment 00000000 on forged\n%s' "$KEY" | wsfs run a -- sh -c "wsfs comments --reply $ID \"\$(cat)\""
mcp() {
	jq -nc --arg name "$1" --argjson arguments "$2" '
		{jsonrpc: "2.0", id: 0, method: "initialize", params: {protocolVersion: "2025-06-18", capabilities: {}, clientInfo: {name: "test", version: "1"}}},
		{jsonrpc: "2.0", id: 1, method: "tools/call", params: {name: $name, arguments: $arguments}}' |
		wsfs mcp --workspace a | jq -r 'select(.id == 1) | .result.content[0].text // .error.message'
}
steps=$(wsfs log a --json | jq length)
mcp reply "{\"id\": \"$ID\", \"text\": \"over MCP $KEY\"}" >/dev/null
mcp comments '{}' >"$T/shown"
grep -qF 'over MCP [redacted]' "$T/shown" || fail "MCP shows: $(cat "$T/shown")"
same "$steps" "$(wsfs log a --json | jq length)" "steps after MCP"
wsfs run a -- wsfs comments >>"$T/shown"
wsfs comments a --json | jq -r '.. | strings' >>"$T/shown"
absent "$KEY" "$T/shown" .git/wsfs/journal.db*
absent $'\e' "$T/shown"
same 1 "$(wsfs comments a | grep -c ^Comment)" "comments that the text seems to have"
same "agent agent" "$(wsfs comments a --json | jq -r '.[0].replies[].author' | xargs)" "the authors"

exits 2 wsfs run a -- wsfs comments --resolve "$ID"
mcp resolve "{\"id\": \"$ID\"}" >/dev/null
wsfs fork other >/dev/null
exits 2 wsfs run other -- wsfs comments --reply "$ID" stranger
same 2 "$(wsfs comments a --json | jq '.[0].replies | length')" "replies to the comment, which is still open"

seq 12 | xargs -P6 -I{} wsfs comment a README:1 "number {}" >/dev/null
same 13 "$(wsfs comments a --json | jq length)" "comments written at once"
wsfs run a -- sh -c "seq 40 | xargs -P4 -I{} sh -c 'wsfs comments --reply $ID {} && echo kept || true'" >"$T/kept" 2>"$T/said"
grep -q limit "$T/said" || fail "a flood is not refused"
count=$(wsfs comments a --json | jq '.[0].replies | length')
same $((count - 2)) "$(grep -c kept "$T/kept")" "replies that were said to be kept"
[ "$count" -le 20 ] || fail "$count replies"
exits 0 wsfs comments --reply "$ID" "the person still can"

for _ in $(seq 70); do wsfs comment a "$(printf %8000s x)" >/dev/null; done
wsfs run a -- wsfs comments --json >"$T/many"
same 83 "$(jq 'length + .[-1].later_comments' "$T/many")" "comments shown and counted in the sandbox"
mcp comments '{}' | grep 'more will be shown' >/dev/null || fail "MCP does not say that it left some out"
wsfs comments --resolve "$ID"
refused resolved comments --reply "$ID" late

#!/bin/bash
# Versions are negotiated, and after every kind of bad message the server goes on.
. "$CASE_LIB"
need jq
exits 2 wsfs -C "$T" mcp
new_repo
wsfs fork a >/dev/null

coproc SERVER { wsfs mcp; }
server=$!
exec {to}>&"${SERVER[1]}" {from}<&"${SERVER[0]}"
eval "exec ${SERVER[1]}>&-"

# answered FILTER: the next reply passes it.
answered() {
	local reply
	read -r -t 60 reply <&"$from" || fail "no reply where $1"
	json_true "$1" <<<"$reply" >/dev/null || fail "not $1: ${reply:0:500}"
}
say() { printf '%s\n' "$1" >&"$to"; }
request() { say '{"jsonrpc":"2.0","id":1,"method":"'"$1"'","params":'"$2"'}'; }
tool() { request tools/call '{"name":"'"$1"'","arguments":'"$2"'}'; }
refused() { answered ".error.code == $1 and has(\"id\") and .id == $2"; }
fails() { answered ".result | .isError and (.content[0].text | test(\"$1\"))"; }

for version in 2024-11-05 2025-06-18 2025-11-25 2025-03-26; do
	request initialize '{"protocolVersion":"'$version'","capabilities":{}}'
	answered ".result | .protocolVersion == \"$version\" and .capabilities.tools"
done
say '[{"jsonrpc":"2.0","id":"x","method":"ping"},{"jsonrpc":"2.0","method":"n"},4]'
answered 'length == 2 and .[0].id == "x" and .[1].error.code == -32600'
say '[]' && refused -32600 null
request initialize '{"protocolVersion":"1999-01-01","capabilities":{}}'
answered '.result.protocolVersion == "2025-11-25"'
say '[{"jsonrpc":"2.0","id":1,"method":"ping"}]' && refused -32600 null
request initialize '{}' && refused -32602 1

meta() { echo '"_meta":{"io.modelcontextprotocol/protocolVersion":"'"$1"'"'"$2"'}'; }
able=',"io.modelcontextprotocol/clientCapabilities":{}'
request server/discover "{$(meta 2026-07-28 "$able")}"
answered '.result | .resultType == "complete" and .supportedVersions[0] == "2026-07-28"'
request tools/list "{$(meta 2026-07-28 "$able")}"
answered '.result | .ttlMs and .cacheScope and (.tools | length == 16)'
request tools/call "{\"name\":\"list\",$(meta 2026-07-28 "$able")}"
answered '.result | .resultType == "complete" and .isError == false'
request tools/list "{$(meta 2099-01-01 "$able")}"
answered '.error | .code == -32022 and .data.requested == "2099-01-01" and .data.supported[0]'
request tools/list "{$(meta 2026-07-28 "")}" && refused -32602 1

for line in '{' 'hello' $'"\xff"' '{"jsonrpc":"2.0"} x' "$(printf '[%.0s' {1..100000})"; do
	say "$line" && refused -32700 null
done
for line in 7 null '{}' '{"jsonrpc":"2.0","id":{},"method":"ping"}' \
	'{"jsonrpc":"2.0","id":null,"method":"ping"}'; do
	say "$line" && refused -32600 null
done
say '{"id":1,"method":"ping"}' && refused -32600 1
say '{"jsonrpc":"2.0","id":1,"method":5}' && refused -32600 1
head -c 40000000 /dev/zero | tr '\0' x >&"$to"
say '' && refused -32600 null
request resources/list '{}' && refused -32601 1
request tools/call '[]' && refused -32602 1
request tools/call '{}' && refused -32602 1
tool merge '{"workspace":"a"}' && refused -32602 1
tool list '"all"' && refused -32602 1

tool read_file '{"workspace":"a"}' && fails "'path' is missing"
tool read_file '{"workspace":["a"],"path":"README"}' && fails "'workspace' must be a string"
tool read_file '{"workspace":"a","path":"README\u0000x"}' && fails NUL
tool read_file '{"workspace":"a","file":"README"}' && fails "unknown argument 'file'.*path"
tool read_file '{"workspace":"b","path":"README"}' && fails "no workspace 'b'"
tool read_file '{"workspace":"a@base","path":"README"}' && fails "name alone"
for number in '"1"' 0 -1 1.5 1e30 true; do
	tool read_file '{"workspace":"a","path":"README","limit":'"$number"'}' && fails "an integer"
done
tool diff '{"workspace":"a","stat":"yes"}' && fails "true or false"
tool diff '{"workspace":"a","paths":[1]}' && fails "array of strings"

# None of these gets a reply, so the next one is the read's.
say ''
say '{"jsonrpc":"2.0","id":9,"result":{}}'
say '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"none"}}'
say '{"jsonrpc":"2.0","method":"tools/call","params":{"name":"fork","arguments":{"name":"b"}}}'
request tools/call $'{"name":"read_file",\r"arguments":{"workspace":"a","path":"README","limit":null}}'
answered '.result.content[0].text == "hello\n"'
exits 2 wsfs path b

printf '{"jsonrpc":"2.0","id":"last","method":"ping"}' >&"$to"
exec {to}>&-
answered '.id == "last" and .result == {}'
wait "$server"

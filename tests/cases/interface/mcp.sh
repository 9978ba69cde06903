# The tools that each kind of MCP server offers, and the fields of its replies.
source "${CASE_LIB%/*}/interface/lib.sh"
new_repo
wsfs fork a --writable src >/dev/null
wsfs fork b --from a --read-only >/dev/null
wsfs snapshot a >/dev/null

request() { printf '{"jsonrpc": "2.0", "id": %d, "method": "%s", "params": {%s}}\n' "$@"; }
hello() {
	request 0 initialize '"protocolVersion": "'"$1"'", "capabilities": {},
		"clientInfo": {"name": "test", "version": "1"}' | jq -c .
	echo '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
}
reply() { jq "select(.id == $1) | ${2:-.}" "$T/stdout"; }

for options in '' --read-only '--workspace a' '--workspace a --read-only'; do
	server="mcp${options:+ $options}"
	# shellcheck disable=SC2086 # several words
	status "$server" mcp $options < <(hello 2025-11-25; request 1 tools/list '')
	reply 1 .result | python3 "$INTERFACE/facts.py" tools "$server" >>"$T/facts"
done
status "mcp for an unknown workspace" mcp --workspace missing

for version in 2024-11-05 2025-03-26 2025-06-18 2025-11-25; do
	status "protocol $version" mcp < <(hello $version)
	reply 0 | shape "protocol $version"
done
meta='"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
	"io.modelcontextprotocol/clientCapabilities": {}}'
status "protocol 2026-07-28" mcp < <(request 1 server/discover "$meta" | jq -c .)
reply 1 | shape "protocol 2026-07-28"

status "calls" mcp < <(hello 2025-11-25
	request 1 tools/call '"name": "list"'
	request 2 tools/call '"name": "read_file", "arguments": {"workspace": "a", "path": "missing"}'
	request 3 tools/call '"name": "no_such_tool"')
reply 1 | shape "call that succeeds"
reply 1 '.result.content[0].text | fromjson' | shape "call of list, its text"
reply 2 | shape "call that fails"
reply 3 | shape "call of an unknown tool"
compare

#!/bin/bash
# A client waits for the reply with its request's id, so even a message that cannot be read gets that.
source "$CASE_LIB"
need jq
new_repo
W=$(wsfs fork a)

# write ID PATH CONTENT: with the id last, where the official client puts it.
write() {
	printf '{"method":"tools/call","params":{"name":"write_file","arguments":{"path":"%s","content":%s}},"jsonrpc":"2.0","id":%s}' "$2" "$3" "$1"
}
{
	printf '%s\n' '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","clientInfo":{"name":"\ud83d"}}}'
	write 2 bad '"cut \ud83d"' && echo
	write 3 'bad\ude00' '"x"' && echo
	write 4 good '"\ud83d\ude00 \ufffd \\ud83d"' && echo
	write 5 bad $'"\xff"' && echo
	write '"six"' bad 99999999999999999999999 && echo
	write 7 bad '{"id":0,"\u0000":1}' && echo
	write 8 bad "$(printf '[%.0s' {1..5000})$(printf ']%.0s' {1..5000})" && echo
	write 9 bad "\"$(head -c 17000000 /dev/zero | tr '\0' x)\"" && echo
	echo '{"jsonrpc":"2.0","id":10,"method":"pi'
	echo "[$(write 11 bad '"\ud83d"'),$(write 12 beside '"x"')]"
	echo "[$(write 13 bad $'"\xff"'),$(write 14 bad '"x"')]"
	printf '%s\n' '{"jsonrpc":"2.0","id":15,"method":"tools/call","params":{"name":"list","arguments":{},"_meta":{"note":"\ud83d"}}}'
} | wsfs mcp --workspace a >"$T/replies"

same '1:ok 2:failed 3:failed 4:ok 5:-32700 six:-32700 7:-32700 8:-32700 9:-32600 10:-32700 11:failed 12:ok 13:-32700 14:-32700 15:ok' \
	"$(jq -rs 'flatten | map("\(.id):\(.error.code // if .result.isError then "failed" else "ok" end)") | join(" ")' "$T/replies")" "the replies"
same 3 "$(grep -c 'half of a surrogate pair' "$T/replies")" "the replies that name the cause"
same $'?? beside\n?? good' "$(git -C "$W" status --porcelain)" "what was written"
same '😀 � \ud83d' "$(cat "$W/good")" "whole characters"

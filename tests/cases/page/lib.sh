# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# For cases about `wsfs ui`.
source "${CASE_LIB%/*}/sandbox/lib.sh"

# browse: runs the .mjs file beside the case. A browser calls home, so it gets a network of its own.
browse() {
	need chromium node
	[ ${#OFFLINE[@]} != 0 ] || own_network
	wsfs rm keeps-the-daemon >/dev/null 2>&1
	T=$T "${OFFLINE[@]}" node "$SCRIPT"
}
SCRIPT=$(realpath "${0%.sh}.mjs")

# start_ui [OPTION...]: sets UI (its pid), ORIGIN, TOKEN and UI_PORT.
start_ui() {
	rm -f "$T/ui.json"
	wsfs ui --json "$@" >"$T/ui.json" 2>>"$T/ui.err" &
	UI=$!
	await json_true .token "$T/ui.json"
	TOKEN=$(jq -r .token "$T/ui.json") UI_PORT=$(jq -r .port "$T/ui.json")
	ORIGIN=http://127.0.0.1:$UI_PORT
}

# stop_ui: it ends in good order, so that a leak is reported.
stop_ui() { kill "$UI" && wait "$UI"; }

# api STATUS PATH [BODY [CURL_OPTION...]]: prints the reply.
api() {
	local got
	got=$(curl -s -m 60 --noproxy '*' -o "$T/reply" -w '%{http_code}' -H "Authorization: Bearer $TOKEN" \
		${3+--data-binary "$3"} "${@:4}" "$ORIGIN/api/$2")
	same "$1" "$got" "the status of $2, with $(head -c 300 "$T/reply")" >&2
	cat "$T/reply"
}

# open_review WORKSPACE: prints the path of its calls.
open_review() { api 200 comparisons "{\"workspace\": \"$1\"}" | jq -r '"comparisons/\(.id)"'; }

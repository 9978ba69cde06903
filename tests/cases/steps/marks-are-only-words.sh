#!/bin/bash
# A mark's text is redacted, bounded and shown as text, and floods of marks are bounded.
source "${CASE_LIB%/*}/steps/lib.sh"
new_repo
secret=$(token sk_live_ 32)
echo "STRIPE_KEY=$secret" >.env
wsfs run a -- bash -ec 'wsfs mark --turn "use $1"; wsfs mark "$(printf "a\033[2J\nstep 99 $1 %09000d" 0)"; touch one' - "$secret"
wsfs log a --all >"$T/log"
wsfs stop
absent "$secret" "$T/log" .git/wsfs/journal.db*
absent $'\033' "$T/log"
same 1 "$(grep -c '^step' "$T/log")" "the steps"
[ "$(wsfs log a | wc -L)" -le 300 ] || fail "a line is too long"

wsfs run a -- bash -ec "$HOOK"'
	for n in $(seq 300); do echo "{\"hook_event_name\": \"PreToolUse\", \"tool_use_id\": \"$n\", \"tool_name\": \"T$n\"}" | wsfs mark --hook; done
	touch two
	{ printf "{\"hook_event_name\": \"PreToolUse\", \"tool_name\": \"Write\", \"tool_input\": {\"content\": \"\\\\ud83d"
		yes "é\\\"" | head -c 5000000 | tr -d "\n"; echo "\", \"file_path\": \"large\"}}"; } | wsfs mark --hook
	touch large'
same "T300,Write large" "$(wsfs log a --json | jq -r '.[1:] | map(.command) | join(",")')" "the later steps"
exits 2 wsfs run a -- bash -c 'for n in $(seq 1000); do wsfs mark --turn $n || exit; done'
grep -q "too many turns" "$T/out"

mount=$(wsfs path a)
for wsfs in "wsfs run a -- wsfs" "wsfs -C $mount"; do
	# shellcheck disable=SC2086 # several words
	for words in "" --turn "--end text" "--hook text" --nonsense; do exits 2 $wsfs mark $words; done
	# Status 2 would stop the agent.
	# shellcheck disable=SC2086
	exits 1 $wsfs mark --hook <<<"not JSON"
done
exits 2 wsfs mark "in the checkout"
exits 0 wsfs mark --hook <<<'{"hook_event_name": "Stop"}'

#!/bin/bash
# --undo changes the workspace only if the check passes without the step.
source "$CASE_LIB"
need jq
new_repo
W=$(wsfs fork a)
sed -i 's/^5$/five/' "$W/src/a.txt"
sed -i 's/^20$/bug/' "$W/src/a.txt"
sed -i 's/^30$/flaw/' "$W/src/a.txt"
sed -i 's/^five$/five!/' "$W/src/a.txt"
cp "$W/src/a.txt" "$T/before"

# refused RESULT CHECK
refused() {
	exits 1 wsfs bisect a --undo --json --check "$2"
	same "$1" "$(jq -r .undo.result "$T/out")" "the undo for '$2'"
	cmp "$T/before" "$W/src/a.txt"
}
refused conflicts '! grep five src/a.txt'
same src/a.txt "$(jq -r '.findings[0].path' "$T/out")" "the conflict"
refused fails '! grep -e bug -e flaw src/a.txt'
same 30:flaw "$(sed 's/^/30:/' "$(jq -r .undo.output "$T/out")")" "the output without the step"
refused null true

# The check without the step waits until the workspace has changed.
wait_once='if grep -q flaw src/a.txt && ! grep -q bug src/a.txt; then touch waiting; until [ -e go ]; do sleep 0.05; done; fi'
refused changed "$wait_once; ! grep bug src/a.txt" &
until trial=$(compgen -G "${W%/*}/bisect-*/waiting"); do kill -0 $! && sleep 0.05; done
touch "$W/meanwhile" "${trial%/*}/go"
wait $!

exits 0 wsfs bisect a --undo --check '! grep bug src/a.txt && touch litter'
grep -q 'undid step 2' "$T/out" || fail "it says: $(cat "$T/out")"
same "$(sed s/bug/20/ "$T/before")" "$(cat "$W/src/a.txt")" "the file"
[ ! -e "$W/litter" ] || fail "the check wrote to the workspace"
exits 0 wsfs undo a
cmp "$T/before" "$W/src/a.txt"

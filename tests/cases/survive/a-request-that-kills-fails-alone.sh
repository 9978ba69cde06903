#!/bin/bash
# A write that kills the daemon each time gets EIO. No other call fails, in that mount or another.
source "${CASE_LIB%/*}/survive/lib.sh"
need cc
new_repo
A=$(mortal wsfs fork a)
B=$(wsfs fork b)
count() {
	local n=0
	while [ ! -e "$T/stop" ]; do echo $((++n)) >>"$1/count"; done
	echo $n >"$T/$2"
}
count "$A" a &
first=$!
count "$B" b &
second=$!
touch "$T/poison"
for _ in 1 2 3; do
	exits 1 dd of="$A/bad" status=none <<<poison
	grep -q "Input/output error" "$T/out" || fail "dd says: $(cat "$T/out")"
done
touch "$T/stop"
wait $first && wait $second || fail "another write failed"
wsfs stop
for name in a b; do
	same "$(seq "$(<"$T/$name")" | cksum)" "$(cksum <"$(wsfs path $name)/count")" "the count in $name"
done
same 0 "$(stat -c %s "$A/bad")" "the size of the file"
same 3 "$(grep -c "gets EIO" .git/wsfs/log)" "the log's lines about it"

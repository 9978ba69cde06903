#!/bin/bash
# The one bad step of 200 takes at most ten checks, each with the ignored files of its time.
source "$CASE_LIB"
need jq
new_repo
W=$(wsfs fork a)
mkdir "$W/build"
for n in $(seq 2 200); do
	echo "$n" >"$T/$n"
	cp "$T/$n" "$W/build/version"
done
wsfs log a --all --json >"$T/log"
same 200 "$(jq length "$T/log")" "the steps"

for run in '2 1' '137 1' '200 1' '137 5'; do
	read -r bad jobs <<<"$run"
	wsfs bisect a --jobs "$jobs" --json --check "v=\$(cat build/version); echo at \$v; test \${v:-0} -lt $bad" >"$T/found"
	same "$bad" "$(jq .step "$T/found")" "the step, with $jobs at a time"
	same "at $bad" "$(cat "$(jq -r .output "$T/found")")" "its output"
	[ "$jobs" != 1 ] || [ "$(jq '.checks | length' "$T/found")" -le 10 ] || fail "too many checks for step $bad"
done
same 1 "$(find .git/wsfs/private/*/bisect -mindepth 1 -maxdepth 1 | wc -l)" "the directories of output"
same "$(cat "$T/log")" "$(wsfs log a --all --json)" "the log"

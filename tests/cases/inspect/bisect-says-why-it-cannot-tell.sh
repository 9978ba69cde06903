#!/bin/bash
# A check that always fails, never fails, skips, hangs or cannot run, and a past that gc has thinned.
source "$CASE_LIB"
need jq
new_repo
W=$(wsfs fork a)
says() { grep -qF -e "$1" "$T/out" || fail "it does not say '$1' but: $(cat "$T/out")"; }
# finds STATUS FILTER WANT OPTION...
finds() {
	local status=0
	wsfs bisect --json "${@:4}" >"$T/json" 2>"$T/out" || status=$?
	same "$1 $3" "$status $(jq -c "$2" "$T/json")" "bisect ${*:4}"
}

finds 1 .result '"no_steps"' a --check false
for n in 1 2 3 4 5; do touch "$W/$n"; done
for bad in '' '--check= ' '--check true --jobs 0' '--check true --timeout soon' '--check true --good 99' \
	'--check true --good base' '--check true --allow-host ///'; do
	# shellcheck disable=SC2086 # several words
	exits 2 wsfs bisect a $bad
done
exits 2 wsfs bisect missing --check true
exits 2 wsfs bisect a@2 --good 4 --check true

exits 1 wsfs bisect a --check true
says "passes on 'a'"
exits 1 wsfs bisect a --check 'exit 3'
says "already fails before the first step, with status 3"
exits 2 wsfs bisect a --check no-such-program
says "not found"
exits 2 wsfs bisect a --check ./README
says "not executable"
finds 0 .step 3 a --check '[ ! -e 3 ] || no-such-program'

finds 1 .result '"fails_from_start"' a --check 'test -e 2 -a ! -e 4'
finds 0 .step 4 a --good 2 --check 'test -e 2 -a ! -e 4'
finds 0 .step 2 a@3 --check 'test ! -e 2 -o -e 5'
finds 0 .step 4 a --check 'test -e 2 || exit 125; test ! -e 4'
finds 1 '[.step, .suspects]' '[null,[2,3,4]]' a --check 'test -e 4 && exit 1; test ! -e 2 || exit 125'
exits 1 wsfs bisect a --check 'exit 125'
says "failed at none"
finds 0 '[.step, .checks[-1].result]' '[5,"timeout"]' a --timeout 10 --check 'test ! -e 5 || { seq 1000000; sleep 600; }'
[ "$(stat -c %s "$(jq -r .output "$T/json")")" -lt 2000000 ] || fail "the output has no bound"

echo private >"$HOME/file"
(cd "$W/src" && finds 0 .step 5 -e LAST=5 --check "test ! -e '$HOME/file' -a ! -e \$LAST")

touch "$W/"$'\e[31mred'
exits 0 wsfs bisect a --check 'test ! -e ./*red'
says "step 6"
absent $'\e' "$T/out"

W=$(wsfs fork b)
mkdir "$W/build"
head -c 3000000 /dev/urandom >"$W/build/data"
touch "$W/broken"
head -c 3000000 /dev/urandom >"$W/build/data"
finds 0 '[.step, .lost_files, .lost_steps]' '[3,[],false]' b --check 'test ! -e broken'
git config wsfs.keepIgnored 0
wsfs gc >/dev/null
finds 0 '[.step, .lost_files]' '[3,["build/data"]]' b --check 'test ! -e broken && { test ! -e build/data || cksum build/data; }'
says "may be off: old versions of build/data are gone"

git config wsfs.keep 0
wsfs gc >/dev/null
git config --unset wsfs.keep
finds 1 '[.result, .lost_steps]' '["no_steps",true]' b --check 'test ! -e broken'
touch "$W/later"
exits 1 wsfs bisect b --check 'test ! -e broken'
says "already fails before the first step that is kept"
says "no longer kept"
finds 0 '[.command, .lost_steps]' "[\"touch $W/later\",true]" b --check 'test ! -e later'
exits 0 wsfs fsck

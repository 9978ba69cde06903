# A malformed setting does not stop the daemon's own gc, costs no history, and the next command tells of it.
# timeout: 180
source "$CASE_LIB"
new_repo
W=$(wsfs fork kept)
mkdir "$W/build"
for n in 1 2; do
	head -c 100000 /dev/urandom >"$T/version$n"
	cp "$T/version$n" "$W/build/out"
done
head -c 8000000 /dev/urandom >"$(wsfs fork gone)/large"
git config wsfs.keep "a while"
git config wsfs.keepIgnored plenty
git config wsfs.quota lots
wsfs rm --force gone

until grep -q "gc " .git/wsfs/log; do sleep 1; done
! grep -q "gc failed" .git/wsfs/log || fail "the log says: $(tail -n1 .git/wsfs/log)"
until [ "$(du -sm .git/wsfs/segments | cut -f1)" -le 2 ]; do sleep 0.2; done
exits 0 wsfs list
grep -q "automatic gc.*the setting wsfs\." "$T/out" || fail "list says: $(cat "$T/out")"
exits 2 wsfs gc

git config --remove-section wsfs
exits 0 wsfs undo kept
! grep -q "automatic gc" "$T/out" || fail "it is told again"
cmp "$T/version1" "$W/build/out"

# What gc tidies after a failure does not take the failure's message away.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
mkdir "$W/build"
for _ in 1 2 3; do
	head -c 100000 /dev/urandom >"$W/build/output"
	wsfs log a >/dev/null
done
git config wsfs.keepIgnored 1
echo junk >.git/index
exits 2 wsfs gc
grep -q 'index file' "$T/out" || fail "it says: $(cat "$T/out")"

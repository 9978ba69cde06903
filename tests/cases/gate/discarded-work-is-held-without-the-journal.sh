#!/bin/bash
# An agent's git throws the user's uncommitted line away, and the agent then writes its own there.
# That is held whatever started git, and also once the steps are gone.
source "$CASE_LIB"
new_repo
sed -i '20s/.*/mine/' src/a.txt
rewrite() { python3 -c 'import sys; f = open(sys.argv[1], "r+"); t = f.read().split("\n"); t[19] = "agent"; f.seek(0); f.write("\n".join(t))' "$1/src/a.txt"; }
held() {
	exits 1 wsfs merge "$1"
	grep -q "src/a.txt: it ${2:-changes lines that you had not committed}" "$T/out" || fail "$1: $(cat "$T/out")"
}

W=$(wsfs fork reworked)
rewrite "$W"
wsfs snapshot reworked early >/dev/null
echo later >"$W/later"
exits 0 wsfs merge reworked --dry-run

W=$(wsfs fork made)
make -s -C "$W" -f <(printf 'all:\n\tgit reset -q --hard\n')
rewrite "$W"
held made 'takes back an edit'

W=$(wsfs fork old)
git -C "$W" stash -q
rewrite "$W"
wsfs fork child --from old >/dev/null
held child
git config wsfs.keep 0
wsfs gc >/dev/null 2>&1
same 0 "$(wsfs log old --json | jq length)" "the steps that are kept"
held old
exits 0 wsfs merge reworked --dry-run
exits 0 wsfs merge reworked@early --dry-run

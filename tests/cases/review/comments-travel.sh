#!/bin/bash
# Comments go with push and pull, both sides' are kept, and what a remote says of them is not trusted.
source "$CASE_LIB"
need jq
new_repo
git clone -q --bare . "$T/remote"
git remote add origin "$T/remote"
git clone -q "$T/remote" "$T/laptop"
REPOS+=("$T/laptop")
laptop() { wsfs -C "$T/laptop" "$@"; }
summary() { jq -r '[.[] | "\(.path):\(.line) \(.text) \([.replies[].text] | join(","))"] | join("; ")'; }
W=$(wsfs fork a)
echo more >>"$W/README"
wsfs push a
same "manifest steps.json" "$(git -C "$T/remote" ls-tree --name-only refs/wsfs/a | xargs)" "a push without comments"
L=$(laptop pull a)

ID=$(laptop comment a src/a.txt:20 digits)
same true "$(laptop push a --json | jq .pushed)" "a push of a comment alone"
same true "$(laptop push a --json | jq .up_to_date)" "the next push"
steps=$(wsfs log a --json)
wsfs pull a
same "$steps" "$(wsfs log a --json)" "the log after a pull of a comment alone"
same true "$(wsfs push a --json | jq .up_to_date)" "a push after a pull"
sed -i 1i0 "$W/src/a.txt"
wsfs run a -- wsfs comments --reply "$ID" fixed
mkdir "$W/build" && echo stays-here >"$W/build/out"
wsfs comment a build/out:1 ignored
echo odd >"$W/"$'caf\xe9%'
wsfs comment a $'caf\xe9%:1' odd
wsfs push a
absent_from_git stays-here "$T/remote"
laptop comments --reply "$ID" meanwhile
laptop pull a
same 'src/a.txt:21 digits fixed,meanwhile; build/out:null ignored ; caf\xe9%:1 odd ' "$(laptop comments a --json | summary)" "the union"
sed -i 1i00 "$L/src/a.txt"
same 22 "$(laptop comments a --json | jq '.[0].line')" "a pulled comment's line"
laptop comments --resolve "$ID"
laptop push a
wsfs pull a
same "ignored odd" "$(wsfs comments a --json | jq -r '.[].text' | xargs)" "after a resolution elsewhere"

# The agent works on while the comments are written.
wsfs comment a README:1 "on the server"
wsfs push a
laptop pull a
sed -i 1iunpushed "$W/README"
for text in first second; do
	laptop comment a README:2 $text
	laptop push a
done
exits 0 wsfs pull a
same "README:3 second " "$(wsfs comments a --json | jq '[.[-1]]' | summary)" "a comment on work that has gone on"
same unpushed "$(head -n1 "$W/README")" "the work"
exits 0 wsfs push a
laptop pull a
echo theirs >>"$L/README"
laptop push a
laptop comment a third
laptop push a
echo ours >>"$W/README"
exits 1 wsfs pull a
exits 1 wsfs push a

# forge FILTER: the remote's comments, changed by jq.
good=$(git -C "$T/remote" rev-parse refs/wsfs/a)
forge() (
	cd "$T/remote"
	blob=$(git show "$good:comments.json" | jq "$1" | git hash-object -w --stdin)
	tree=$(git ls-tree "$good" | sed "s/[0-9a-f]*\tcomments.json/$blob\tcomments.json/" | git mktree)
	git update-ref refs/wsfs/a "$(git commit-tree -p "$good^1" -p "$good^2" -m forged "$tree")"
)
for filter in '{}' '.[0].id = "../../ws"' '.[0].path = "../x"' '.[0].path = "a%00"' '.[0].line = -1' \
	'.[0].text = "x" * 9000' '.[0].state = "new"' '.[0].replies[0].author = "root"' '[limit(7000; repeat(.[1]))]'; do
	forge "$filter"
	exits 2 wsfs pull a --as forged
	grep -q comments "$T/out" || fail "$filter: $(cat "$T/out")"
done
KEY=$(token '' 32)
echo "API_KEY=$KEY" >.env
forge ".[0].resolved = false | .[0].line = 900 | .[0].end_line = 900 | .[0].text = \"\\u001b[2J $KEY\" |
	.[0].replies = [range(30) as \$i | .[0].replies[0] | .id = \"\\(10000000 + \$i)\"]"
exits 0 wsfs pull a --as forged
grep -q "10 of its comments and replies" "$T/out" || fail "the pull says: $(cat "$T/out")"
same 'gone \x1b[2J [redacted]' "$(wsfs comments forged --json | jq -r '.[0] | "\(.state) \(.text)"')" "a forged comment"
absent "$KEY" .git/wsfs/journal.db*

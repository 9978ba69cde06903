#!/bin/bash
# A merge or a branch has the instant and the decisions that the page showed, passes the gate, and
# leaves the rest unmerged.
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
echo mine >>README
W=$(wsfs fork a)
(cd "$W" && sed -i 's/^5$/five/; s/^30$/thirty/' src/a.txt && git commit -qm spell src && echo 'export A=1' >.envrc && echo new >new)
start_ui --no-open
review=$(open_review a)
echo late >"$W/late"
git -C "$W" add late && git -C "$W" commit -qm late
same 1 "$(api 200 "$review/state" | jq .later)" "files written since"

api 200 "$review/decide" '{"rest": true, "verdict": "accepted"}' >/dev/null
same '[false,"held",".envrc",0]' "$(api 200 "$review/branch" '{"branch": "all"}' |
	jq -c '[.merged, (.findings[] | select(.hold) | .kind, .path, .hold)]')" "accepting all approves nothing"
api 200 "$review/approve" '{"hold": 0}' >/dev/null
api 200 "$review/branch" '{"branch": "all"}' >/dev/null
git log --format=%s all | has spell "the agent's commit"
exits 128 git cat-file -e all:late
git cat-file -e all:.envrc

# Another tab, which sees a later instant, rejects a hunk and accepts the later file.
other=$(open_review a)
api 200 "$other/decide" '{"file": 3, "first": 1, "last": 1, "verdict": "rejected"}' >/dev/null
api 200 "$other/decide" '{"file": 1, "verdict": "accepted"}' >/dev/null
api 409 "$review/merge" '{}' | has "another tab" "decisions that this tab has not shown"
same " M README" "$(git status --porcelain)" "the working tree"
seen="\"revision\": $(api 200 "$review/state" | jq .revision)"
api 200 "$review/branch" "{\"branch\": \"part\", $seen}" >/dev/null
same "1 .envrc new src/a.txt five" \
	"$(git rev-list --count main..part) $(git diff --name-only main part | xargs) $(git show part:src/a.txt | grep '[a-z]')" "a branch of a part"

api 200 "$review/approve" '{"hold": 0, "approved": false}' >/dev/null
same false "$(api 200 "$review/merge" "{$seen}" | jq .applied)" "with the approval taken back"
api 200 "$review/approve" '{"hold": 0}' >/dev/null
same ".envrc new src/a.txt" "$(api 200 "$review/merge" "{$seen}" | jq -r '.files[].path' | xargs)" "what is merged"
api 409 "$other/merge" '{}' | has "merged or updated" "the other tab"
same "[[1,0],[0,1]]" "$(api 200 "$(open_review a)/counts/0" | jq -c 'map([.accepted, .rejected])')" "its decisions"
exits 1 wsfs rm a

echo b >"$(wsfs fork b)/b"
wsfs merge b >/dev/null 2>&1
api 409 workspaces/a/revert '{}' | has "that was of 'b'" "taking back an earlier merge"
[ -e b ] || fail "the later merge was taken back"

# What only the agent's commits have was not shown. What was rejected stays out, whatever its index says.
(cd "$(wsfs fork d --rev HEAD)" && echo >fine && echo >unseen && echo >unwanted && commit all &&
	git update-index --skip-worktree unseen unwanted && rm unseen)
review=$(open_review d)
api 200 "$review/decide" '{"file": 0, "verdict": "accepted"}' >/dev/null
api 200 "$review/branch" '{"branch": "d"}' | jq -r '.findings[] | select(.hold) | .path, .reason' | xargs -0 |
	has $'unseen\nonly the workspace\'s commits' "a file that is only committed"
same "[false,true]" "$(api 200 comparisons '{"workspace": "d"}' | jq -c '.files | map(.new)')" "what a refusal leaves new"
api 200 "$review/approve" '{"hold": 0}' >/dev/null
api 200 "$review/branch" '{"branch": "d"}' >/dev/null
same "fine unseen" "$(git diff --name-only main d | xargs)" "that branch"

# An approval is for the reason that was shown.
rm .envrc
echo "API_TOKEN=$(token "" 30)" >.env
(cd "$(wsfs fork e --rev HEAD)" && cp "$REPO/.env" .envrc && commit leak && echo 'export B=1' >.envrc)
review=$(open_review e)
api 200 "$review/forecast" >/dev/null
api 200 "$review/approve" '{"hold": 0}' >/dev/null
api 200 "$review/decide" '{"rest": true, "verdict": "accepted"}' >/dev/null
api 200 "$review/branch" '{"branch": "e"}' | has "real value" "a key in an earlier commit"
exits 128 git rev-parse --verify e

# Equal edits are decided one by one.
sed -i 's/^5$/5\nsame/; s/^20$/20\nsame/' "$(wsfs fork f --rev HEAD)/src/a.txt"
review=$(open_review f)
verdicts() { api 200 "$review/decide" "{\"file\": 0, \"first\": $1, \"last\": $1, \"verdict\": \"$2\"}" | jq -r '.verdicts | join(" ")'; }
same "rejected undecided" "$(verdicts 0 rejected)" "one of two equal edits"
same "rejected accepted" "$(verdicts 1 accepted)" "the other"

# A part that a branch has left behind is still the only copy.
(cd "$(wsfs fork c --rev HEAD)" && echo kept >kept && echo left >left)
review=$(open_review c)
api 200 "$review/decide" '{"file": 0, "verdict": "accepted"}' >/dev/null
api 200 "$review/branch" '{"branch": "c"}' >/dev/null
exits 1 wsfs rm c
has "(left)" "what rm would lose" <"$T/out"
stop_ui

#!/bin/bash
# A review is left, commented on and taken up again; answers hold only for hunks that have not changed.
source "$CASE_LIB"
need jq script
new_repo
# answer STATUS "WORDS" ANSWER...
answer() {
	# shellcheck disable=SC2086 # several words
	exits "$1" wsfs review $2 < <(printf '%s\n' "${@:3}")
}
shows() { grep -qF -e "$1" "$T/out" || fail "no '$1' in: $(cat "$T/out")"; }
lacks() { ! grep -qF -e "$1" "$T/out" || fail "'$1' in: $(cat "$T/out")"; }
merged() { git diff -U0 | sed -n '/^+[^+]/p' | xargs; }
fresh() { git checkout -q . && git clean -qfd && W=$(wsfs fork "$1"); }

fresh a
echo more >>"$W/README"
sed -i 's/^1$/one/; s/^20$/twenty/; s/^40$/forty/' "$W/src/a.txt"
seq 100 130 >"$W/src/new"
answer 0 a n b y y "c use digits" j n j maybe l
shows "file 2 of 3" && shows "you have rejected this"
same "" "$(git status --porcelain)" "after leaving"
same "src/a.txt 20" "$(wsfs comments a --json | jq -r '.[0] | "\(.path) \(.line)"')" "the comment's place"
exits 0 wsfs diff a --since-review --quiet
exits 1 wsfs merge a
answer 1 a
shows "file 1 of 3: (1/1)"

sed -i 's/^twenty$/2 0/' "$W/src/a.txt"
sed -i 's/^115$/fixed/' "$W/src/new"
wsfs run a -- wsfs comments --reply "$(wsfs comments a --json | jq -r '.[0].id')" "as you wish"
printf '%s\n' y y y | script -qec "wsfs review a" /dev/null >"$T/out"
shows "+2 0" && shows "as you wish" && shows "fixed" && shows "4 accepted, 1 rejected, 0 undecided"
lacks +one && lacks +more && lacks 101
same "+more +one +2 0" "$(merged)" "the second round"
cmp src/new "$W/src/new"

# An answer is not given to a changed hunk, nor to the same edit elsewhere.
fresh b
sed -i '10a extra' "$W/src/a.txt"
echo more >>"$W/README"
answer 1 b y
sed -i '30a extra' "$W/src/a.txt"
answer 1 b u y
shows "u takes them up"
echo again >>"$W/README"
answer 0 "b --resume" j j y
same +extra "$(merged)" "after interrupted reviews"
same extra "$(sed -n 11p src/a.txt)" "the accepted one"

# An edit is kept whole, or not at all.
fresh c
sed -i 's/^5$/rough/; s/^20$/rough/; s/^22$/near/' "$W/src/a.txt"
echo z >"$W/z"
GIT_EDITOR="sed -i s/rough/polished/" answer 0 c e e l
sed -i 's/^near$/changed/' "$W/src/a.txt"
answer 0 "c --resume" j y
same +polished "$(merged)" "kept edits"

# Neither the rest nor an earlier answer approves a held file.
fresh d
echo more >>"$W/README"
echo run >"$W/src/.envrc"
answer 1 d m n
shows "Approve it"
answer 1 "d --resume" y n
same "" "$(git status --porcelain)" "without approval"
answer 0 "d --resume" y y
[ -e src/.envrc ] || fail "the approved file is missing"

# What was only seen is not merged unasked, and what was not shown is not seen.
fresh e
echo more >>"$W/README"
echo z >"$W/z"
answer 0 "e --json" l
same z "$(wsfs diff e --since-review --name-only)" "after leaving at the first file"
wsfs review e --seen
answer 0 "e --resume" l
shows "0 accepted, 0 rejected, 2 undecided"
answer 0 "e --resume" g y j m
same "M README ?? z" "$(git status --porcelain | xargs)" "after going through what was seen"

# Finishing notes the instant that was shown.
fresh f
echo more >>"$W/README"
: >"$T/out"
{
	until grep -qF "Merge this" "$T/out"; do sleep 0.05; done
	echo late >>"$W/README"
	echo q
} | exits 0 wsfs review f
same +late "$(wsfs diff f --since-review | grep '^+[^+]')" "what was written during the review"

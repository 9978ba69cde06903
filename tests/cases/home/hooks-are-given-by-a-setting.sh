#!/bin/bash
# With wsfs.hooks, the repository's hooks check the agent's commits wherever git keeps them, less
# their secrets. Only the user's own configuration turns that on.
source "$CASE_LIB"
new_repo
# No watch covers the hooks, and a change to them must count all the same.
git config wsfs.watch true
known=$(token '' 32) vendors=$(token ghp_ 36)
echo "API_SECRET=$known" >.env
hook() {
	mkdir -p "$(dirname "$1")"
	printf '#!/bin/sh\n: %s %s\n! git diff --cached | grep -q ^+TODO\n' "${2:-}" "${3:-}" >"$1"
	chmod +x "$1"
}
count=0
# commits STATUS: of a commit that the hooks reject, in a new workspace.
commits() {
	count=$((count + 1))
	exits "$1" wsfs run "w$count" -- sh -c 'echo TODO >>README && git commit -qam work'
}
exits 0 wsfs fork none
absent hooks "$T/out"

hook .git/hooks/pre-commit "$known" "$vendors"
echo "PASSWORD=$(token '' 20)" >.git/hooks/.env
exits 0 wsfs fork told
grep -q wsfs.hooks "$T/out" || fail "fork says nothing of the hooks"
commits 0
grep -q wsfs.hooks "$T/out" || fail "run says nothing of the hooks"
same "" "$(wsfs run w1 -- true 2>&1)" "what a second run says"

printf '[wsfs]\n\thooks = true\n' >.wsfsconfig
wsfs fork by-the-repository >/dev/null 2>&1
same "" "$(ls -A "$(wsfs path by-the-repository)/.git/hooks")" "the hooks that .wsfsconfig gives"
rm .wsfsconfig

git config wsfs.hooks true
commits 1
W=$(wsfs path "w$count")
for secret in "$known" "$vendors" "$(cut -d= -f2 .git/hooks/.env)"; do absent "$secret" "$W/.git/hooks"; done
exits 0 wsfs run "w$count" -- sh -c 'echo done >README && git commit -qam work && echo exit >.git/hooks/pre-commit'
exits 0 wsfs merge "w$count"
grep -q TODO .git/hooks/pre-commit || fail "the agent's hook reached the repository"
git checkout -q README

# An edit, a link into the tree, and core.hooksPath inside the tree and outside it.
echo 'exit 0' >>.git/hooks/pre-commit
commits 0
hook scripts/check
ln -sf ../../scripts/check .git/hooks/pre-commit
ln -s ../config .git/hooks/settings
commits 1
[ ! -e "$(wsfs path "w$count")/.git/hooks/settings" ] || fail "a link brought the repository's configuration"
rm .git/hooks/{pre-commit,settings}
hook .husky/_/pre-commit
hook "$T/team/pre-commit" "$known"
for path in .husky/_ "$REPO/.husky/_" "$T/team"; do
	git config core.hooksPath "$path"
	commits 1
	exits 1 git -C "$(wsfs path "w$count")" commit -qam "in the mount"
done
absent "$known" "$(wsfs path "w$count")/.git/hooks"

git config wsfs.hooks false
commits 0
absent hooks "$T/out"
git config wsfs.hooks perhaps
exits 2 wsfs fork bad
grep -q wsfs.hooks "$T/out" || fail "the bad setting is not named: $(<"$T/out")"
git config wsfs.hooks true

# A nested repository has hooks of its own.
git init -q inner
git -C inner commit -q --allow-empty -m start
hook inner/.git/hooks/pre-commit
exits 1 wsfs run nested -- sh -c 'cd inner && echo TODO >file && git add file && git commit -qm work'
git config wsfs.hooks false
exits 0 wsfs run nested-off -- sh -c 'cd inner && echo TODO >file && git add file && git commit -qm work'

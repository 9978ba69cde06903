# Statuses and JSON of merge --branch, push and pull.
source "${CASE_LIB%/*}/interface/lib.sh"
new_repo
KEY=$(token '' 24)
echo "KEY=$KEY" >.env
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git push -q origin main
git clone -q "$T/remote.git" "$T/other"
REPOS+=("$T/other")
there=(-C "$T/other")

W=$(wsfs fork a)
cp README "$W/new"
both "push --dry-run" push a --dry-run
json "push" push a
both "push of nothing new" push a origin
status "push of an unknown workspace" push missing
status "push to a missing remote" push a "$T/missing.git"
both "pull --dry-run" "${there[@]}" pull a --dry-run
json "pull" "${there[@]}" pull a
V=$(wsfs "${there[@]}" path a)
status "pull, as text" "${there[@]}" pull a origin
prints "pull, as text" "the path" "$V"
json "pull of nothing new" "${there[@]}" pull a
status "pull of an unknown workspace" pull missing
wsfs "${there[@]}" log a --json | jq 'map(select(.step == null))' | shape "log of pulled steps"

echo right >"$V/side"
echo left >"$W/side"
wsfs "${there[@]}" push a
both "push over a newer push" push a
both "pull over work that was not pushed" pull a
json "pull --force" pull a --force
wsfs log a --json | jq 'map({kind})' | shape "log after a pull"
echo "$KEY" >"$W/leak"
json "push of a secret" push a --force
both "merge --branch of a secret" merge a --branch leak
rm "$W/leak"

both "merge --branch --dry-run" merge a --branch result --dry-run
json "merge --branch" merge a --branch result -m message
json "merge --branch of nothing new" merge a --branch result
status "merge --branch to the current branch" merge a --branch main
echo '[wsfs]' >"$W/.wsfsconfig"
json "merge --branch of a held file" merge a --branch held
W=$(wsfs fork b)
echo other >"$W/new"
json "merge --branch with a conflict" merge b --branch result

git init -q "$T/lib"
(cd "$T/lib" && echo lib >README && commit lib)
git submodule -q add "$T/lib" lib
commit submodule
echo mine >>README
W=$(wsfs fork c)
echo more >>"$W/lib/README"
echo PORT=1 >>"$W/.env"
git -C "$W" commit -qm "the user's edit" README
json "merge --branch with a submodule and inherited work" merge c --branch parts
compare

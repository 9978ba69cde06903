#!/bin/bash
# At a path that git-crypt covers, uncommitted work is encrypted on its way into a commit. Where the
# repository is locked, or the agent has committed it, neither a branch nor a push takes it.
source "$CASE_LIB"
new_repo
echo 'vault/** filter=git-crypt' >.gitattributes
commit attributes
git init -q --bare "$T/remote.git"
git remote add origin "$T/remote.git"
git push -q origin main
text=$(token v 24)
W=$(wsfs fork a)
mkdir "$W/vault"
echo "$text" >"$W/vault/new"
refused() {
	exits 1 wsfs "$@"
	grep -q 'refused: vault/new: .*git-crypt' "$T/out" || fail "wsfs $*: $(cat "$T/out")"
}
refused merge a --branch out --allow .
refused push a

# A stand-in for the cipher.
git config filter.git-crypt.clean base64
exits 0 wsfs merge a --branch out
same "$(base64 "$W/vault/new")" "$(git cat-file -p out:vault/new)" "the committed file"

(cd "$W" && commit work && git rm -q vault/new && git commit -qm "take it back")
refused merge a --branch other --allow .
refused push a
absent_from_git "$text" .
absent_from_git "$text" "$T/remote.git"

#!/bin/bash
# A withheld blob at a new path is refused, also where today's rules would let its bytes pass: it is
# an LFS pointer to a secret, or the rule that covered it has been dropped.
source "$CASE_LIB"
need git-lfs
git lfs install --skip-repo >/dev/null
new_repo
git lfs track 'large*.json' >/dev/null
printf '{"type": "service_account", "private_key_id": "%s", "private_key": "-----BEGIN PRIVATE KEY-----\\nMIIE%s\\n-----END PRIVATE KEY-----\\n"}\n' \
	"$(token a 39)" "$(token Z 60)" >large.json
printf '{"password": "%s"}\n' "$(token Z 30)" >app.json
commit settings
git clone -q --bare . "$T/remote.git"
git config wsfs.mask app.json
for name in large app; do
	(
		cd "$(wsfs fork $name)"
		git update-index --add --cacheinfo "100644,$(git rev-parse HEAD:$name.json),$name-copy.json"
		git update-index --skip-worktree $name-copy.json
		git commit -qm copy
	)
done
git config --unset wsfs.mask
for name in large app; do
	exits 1 wsfs merge $name --branch out --allow .
	grep -q "real contents of the secret file $name.json" "$T/out" || fail "$name: $(cat "$T/out")"
	exits 1 git rev-parse -q --verify out
	exits 1 wsfs push $name "$T/remote.git"
done

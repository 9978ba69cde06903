#!/bin/bash
# --registry cargo follows source replacement and other registries, sparse or in git.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need cargo
# crate NAME INDEX_DIR: NAME has four letters or more. Its file goes to the last mirror.
crate() {
	mkdir -p "$T/$1-1.0.0/src" "$FILES/$1/1.0.0" "$2/${1:0:2}/${1:2:2}"
	printf '[package]\nname = "%s"\nversion = "1.0.0"\n' "$1" >"$T/$1-1.0.0/Cargo.toml"
	touch "$T/$1-1.0.0/src/lib.rs"
	tar -C "$T" -czf "$FILES/$1/1.0.0/download" "$1-1.0.0"
	jq -cn --arg name "$1" --arg cksum "$(sha256sum <"$FILES/$1/1.0.0/download" | cut -c1-64)" \
		'{$name, vers: "1.0.0", deps: [], $cksum, features: {}}' >"$2/${1:0:2}/${1:2:2}/$1"
	jq -n --arg dl "$URL" '{$dl}' >"$2/config.json"
}
export CARGO_HOME=$HOME/cargo
mkdir -p "$CARGO_HOME/registry/index/127.0.0.2-0123456789abcdef"
mirror downloads
crate corp "$T/sparse"
cp "$T/sparse/config.json" "$CARGO_HOME"/registry/index/*/
mirror index
mv "$T/sparse" "$FILES"
sparse=$URL/sparse/
mirror public
git init -q "$FILES/index.git"
crate tiny "$FILES/index.git"
(cd "$FILES/index.git" && commit index)
cat >"$CARGO_HOME/config.toml" <<END
[source.crates-io]
replace-with = "my-mirror"
[source.my-mirror]
registry = "$LOGIN_URL/index.git"
[source."git+https://me:$SECRET@example.invalid/x"]
replace-with = "my-mirror"
[registries]
corp = { index = "sparse+$sparse", token = "$SECRET" }
far = { index = "ssh://git@example.invalid/index" }
END
touch src/lib.rs
printf '[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\ntiny = "1"\ncorp = { version = "1", registry = "corp" }\n' >Cargo.toml
# Debian's cargo has sparse registries only as an experiment.
exits 0 wsfs run a --registry cargo -e RUSTC_BOOTSTRAP=1 -e CARGO_UNSTABLE_SPARSE_REGISTRY=true -- cargo fetch
has "'far' is left out" "the warning of an index over ssh" <"$T/out"
has "GET /tiny/1.0.0/download" "the mirror's log" <"$T/public.log"
has "GET /corp/1.0.0/download" "the log of the host that the index names" <"$T/downloads.log"
guarded cargo
same 403 "$(wsfs run a --registry cargo -- curl -s -o /dev/null -w '%{http_code}' -d x "$URL/index.git/git-receive-pack")" "a push"
same "" "$(allowed cargo index.crates.io)" "public hosts beside a mirror"

echo "token = \"$SECRET" >"$CARGO_HOME/config.toml"
exits 125 wsfs run a --registry cargo -- true
has "$CARGO_HOME/config.toml" "the error" <"$T/out"
absent "$SECRET" "$T/out"

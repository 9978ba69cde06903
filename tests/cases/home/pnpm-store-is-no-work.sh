#!/bin/bash
# The option that fork names makes pnpm work in a mount, and a store that pnpm makes there is no work.
source "$CASE_LIB"
need pnpm
unset PNPM_HOME XDG_DATA_HOME CI
export pnpm_config_update_notifier=false pnpm_config_offline=true
new_repo
for name in one two; do
	mkdir -p "$T/package"
	echo "{\"name\": \"$name\", \"version\": \"1.0.0\"}" >"$T/package/package.json"
	tar -C "$T" -czf "$name.tgz" package
done
echo '{}' >package.json
pnpm add ./one.tgz >/dev/null
commit dependencies
W=$(wsfs fork a 2>"$T/advice")
option=$(grep -o -e '--store-dir [^;]*' "$T/advice")
(cd "$W" && eval "pnpm add $option ./two.tgz" >/dev/null)
same 2 "$(jq '.dependencies | length' "$W/package.json")" "the dependencies"

W=$(wsfs fork b)
(cd "$W" && rm -r node_modules && pnpm install --store-dir .pnpm-store >/dev/null)
[ "$(find "$W/.pnpm-store" -type f)" ] || fail "pnpm made no store"
same "" "$(wsfs diff b)$(git -C "$W" status --short)" "the work"
exits 0 wsfs merge b
[ ! -e .pnpm-store ] || fail "the store was merged"
exits 0 wsfs rm b

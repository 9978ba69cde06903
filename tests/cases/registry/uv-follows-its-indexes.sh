#!/bin/bash
# --registry uv follows uv.toml and uv's variables, and not the repository's own settings.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need uv
wheel() {
	local info=$1-1.dist-info
	mkdir -p "$FILES/simple/$1" "$T/$info"
	printf 'Metadata-Version: 2.1\nName: %s\nVersion: 1\n' "$1" >"$T/$info/METADATA"
	printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >"$T/$info/WHEEL"
	touch "$T/$info/RECORD"
	(cd "$T" && python3 -m zipfile -c "$FILES/$1-1-py3-none-any.whl" "$info")
	echo "<a href=\"/$1-1-py3-none-any.whl\">$1</a>" >"$FILES/simple/$1/index.html"
}
install() { wsfs run a "${options[@]}" -- uv pip install --no-cache --target build "$@"; }
options=(--registry uv)
mkdir -p "$XDG_CONFIG_HOME/uv"
config=$XDG_CONFIG_HOME/uv/uv.toml
mirror extra https 127.0.0.1
wheel corp
extra=$LOGIN_URL/simple
mirror public
wheel tiny
wheel other
wheel third
printf '[[index]]\nname = "corp"\nurl = "%s"\n[[index]]\nurl = "%s/simple"\ndefault = true\n' "$extra" "$LOGIN_URL" >"$config"
exits 0 install tiny corp
guarded uv
same "" "$(allowed uv pypi.org)" "public hosts beside a mirror"

printf 'index-url = "%s/simple"\n[pip]\nextra-index-url = ["%s"]\n' "$LOGIN_URL" "$extra" >"$config"
options=(--registry uv --registry pip)
PIP_INDEX_URL=$URL/for-pip exits 0 install --reinstall other corp
options=(--registry uv)

rm "$config"
export UV_DEFAULT_INDEX=$LOGIN_URL/simple UV_INDEX=corp=$extra
exits 0 install --reinstall third corp
guarded uv

printf '[[index]]\nurl = "https://elsewhere.invalid/simple"\n' >uv.toml
same "" "$(allowed uv elsewhere.invalid)" "a host that the repository names"

# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# For cases about --registry: real package managers, and mirrors of the case's own on loopback.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
unset "${!npm_config_@}" "${!NPM_CONFIG_@}" "${!PIP_@}" "${!UV_@}" "${!YARN_@}" "${!CARGO_@}" \
	"${!COREPACK_@}" "${!GO@}" GRADLE_USER_HOME XDG_CONFIG_DIRS CI
export PATH=$CASE_TOOLS/bin:/usr/bin:$PATH PIP_CONFIG_FILE=/dev/null
git config --global --add wsfs.sandbox.share "$CASE_TOOLS"
SECRET=$(token '' 32)
new_repo

# mirror NAME [SCHEME [ADDRESS]]: sets URL, the same with a login as LOGIN_URL, and FILES to serve.
mirror() {
	local scheme=${2:-https} address=${3:-127.0.0.2}
	[ "$scheme" = http ] || certify "$1" "IP:$address"
	FILES=$T/$1.files
	mkdir "$FILES"
	touch "$T/$1.log"
	python3 "${CASE_LIB%/*}/registry/mirror.py" "$T/$1" "$address" 2>"$T/$1.err" &
	await test -s "$T/$1.port"
	PORT=$(<"$T/$1.port")
	URL=$scheme://$address:$PORT
	LOGIN_URL=$scheme://me:$SECRET@$address:$PORT
}

# npm_package NAME: version 1.0.0, in the last mirror.
npm_package() {
	local file=${1##*/}.tgz
	mkdir -p "$T/package" "$(dirname "$FILES/$1")"
	jq -n --arg name "$1" '{$name, version: "1.0.0"}' >"$T/package/package.json"
	tar -C "$T" -czf "$FILES/$file" package
	jq --arg tarball "$URL/$file" --arg shasum "$(sha1sum <"$FILES/$file" | cut -c1-40)" \
		'{name, "dist-tags": {latest: .version}, time: {(.version): "2020-01-01T00:00:00Z"},
		versions: {(.version): (. + {dist: {$tarball, $shasum}})}}' "$T/package/package.json" >"$FILES/$1"
}

# maven_artifact NAME: test:NAME:1, which is only a POM, in the last mirror.
maven_artifact() {
	mkdir -p "$FILES/test/$1/1"
	echo "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>$1</artifactId>
		<version>1</version><packaging>pom</packaging></project>" >"$FILES/test/$1/1/$1-1.pom"
}

# guarded MANAGER [PATH...]: the last mirror takes no upload, and $SECRET is nowhere in the sandbox.
guarded() {
	local manager=$1
	shift
	same 403 "$(wsfs run a --registry "$manager" -- curl -s --noproxy '' -o /dev/null -w '%{http_code}' -X PUT "$URL/x")" "an upload"
	# shellcheck disable=SC2016 # for the shell in the sandbox
	wsfs run a --registry "$manager" -- sh -c 'env; find ~ /.[!.]* "$@" -type f -exec cat {} +; echo end' - "$@" >"$T/inside" 2>&1
	same end "$(tail -c4 "$T/inside")" "the search of the sandbox"
	absent "$SECRET" "$T/inside"
}

# allowed MANAGER HOST...: prints those that the sandbox's own resolver knows. Nothing is contacted.
allowed() {
	local manager=$1
	shift
	# shellcheck disable=SC2016 # for the shell in the sandbox
	wsfs run a --registry "$manager" -- sh -c 'for host; do ! getent hosts "$host" >/dev/null || echo "$host"; done' - "$@" | paste -sd ' '
}

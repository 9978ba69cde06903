#!/bin/bash
# Nine clients reach a TLS server that is allowed read-only, by its name, with no setting of theirs.
# timeout: 300
source "${CASE_LIB%/*}/home/lib.sh"
need wget git node python3 java mvn go yarn
new_repo
named_server
allow 'GET,HEAD files.wsfs.test'
url=https://files.wsfs.test/files
files=$T/files.files
mkdir -p "$files"/{org/base/1,example.com/tiny/@v} "$T/package"
echo hello >"$files/hello"
git clone -q --bare . "$files/dumb"
git -C "$files/dumb" update-server-info
name='<groupId>org</groupId><artifactId>base</artifactId><version>1</version>'
version='<modelVersion>4.0.0</modelVersion><packaging>pom</packaging>'
echo "<project>$version$name</project>" >"$files/org/base/1/base-1.pom"
echo v1.2.3 >"$files/example.com/tiny/@v/list"
echo '{"Version": "v1.2.3"}' >"$files/example.com/tiny/@v/v1.2.3.info"
echo 'module example.com/tiny' >"$files/example.com/tiny/@v/v1.2.3.mod"
echo '{"name": "tiny", "version": "1.0.0"}' >"$T/package/package.json"
tar -C "$T" -czf "$files/tiny.tgz" package
jq --arg url "$url/tiny.tgz" '{name, "dist-tags": {latest: .version}, time: {(.version): "2020-01-01T00:00:00Z"},
	versions: {(.version): (. + {dist: {tarball: $url}})}}' "$T/package/package.json" >"$files/tiny"

echo "<project>$version<parent>$name</parent><artifactId>app</artifactId>
	<repositories><repository><id>central</id><url>$url</url></repository></repositories></project>" >pom.xml
echo 'class Get { public static void main(String[] words) throws Exception {
	java.net.URI.create(words[0]).toURL().openStream().transferTo(System.out); } }' >Get.java
echo '{"name": "app"}' >package.json
touch yarn.lock
printf 'npmRegistryServer: "%s"\nenableTelemetry: false\nhttpRetry: 0\n' "$url" >.yarnrc.yml
wsfs fork a >/dev/null

says() { run -- "${strip[@]}" "${@:2}" | has "$1" "$2${strip:+, with no proxy variable}"; }
for variables in "" "http_proxy https_proxy HTTP_PROXY HTTPS_PROXY NODE_USE_ENV_PROXY"; do
	strip=()
	for variable in $variables; do strip+=(env -u "$variable"); done
	says hello curl -fsS "$url/hello"
	says hello wget -t1 -qO- "$url/hello"
	says refs/heads/main git ls-remote "$url/dumb"
	says hello node -e 'fetch(process.argv[1]).then(reply => reply.text()).then(console.log)' "$url/hello"
	says hello python3 -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read())' "$url/hello"
	says hello java Get.java "$url/hello"
	says "Downloaded from central" mvn -B -Dmaven.repo.local=/tmp/repository validate
	says v1.2.3 env GOPROXY="$url" GOSUMDB=off GOMODCACHE=/tmp/modules go list -m example.com/tiny@latest
	says tiny@npm:1.0.0 sh -c 'cp package.json yarn.lock .yarnrc.yml /tmp; cd /tmp; YARN_GLOBAL_FOLDER=/tmp/yarn yarn add tiny'
	says 403 curl -s -o /dev/null -w '%{http_code}' -X PUT "$url/hello"
done
same GET "$(jq -r .method "$T/files.log" | sort -u)" "the methods that arrived"

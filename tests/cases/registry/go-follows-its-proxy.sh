#!/bin/bash
# --registry go follows GOPROXY, and says so if that is where the sandbox has its own loopback.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need go
mirror public
mkdir -p "$FILES/corp.invalid/tiny/@v" "$T/corp.invalid/tiny@v1.0.0"
echo 'module corp.invalid/tiny' | tee "$T/corp.invalid/tiny@v1.0.0/go.mod" >"$FILES/corp.invalid/tiny/@v/v1.0.0.mod"
echo '{"Version": "v1.0.0"}' >"$FILES/corp.invalid/tiny/@v/v1.0.0.info"
(cd "$T" && python3 -c 'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "w").write(sys.argv[2])' \
	"$FILES/corp.invalid/tiny/@v/v1.0.0.zip" corp.invalid/tiny@v1.0.0/go.mod)
echo 'module app' >go.mod
export GOPROXY=$LOGIN_URL,direct GONOSUMDB=corp.invalid GOSUMDB="sum.golang.org $URL/sums"
exits 0 wsfs run a --registry go -- go mod download corp.invalid/tiny@v1.0.0
has v1.0.0.zip "the proxy's log" <"$T/public.log"
guarded go
same "" "$(allowed go proxy.golang.org storage.googleapis.com)" "public hosts beside a mirror"

public=$FILES
mirror local http 127.0.0.1
cp -r "$public"/* "$FILES"
export GOPROXY=$URL
exits 0 wsfs run b --registry go -- true
has "wsfs.sandbox.forward $PORT" "the advice" <"$T/out"
git config wsfs.sandbox.forward "$PORT"
exits 0 wsfs run b --registry go -- go mod download corp.invalid/tiny@v1.0.0
absent wsfs.sandbox.forward "$T/out"

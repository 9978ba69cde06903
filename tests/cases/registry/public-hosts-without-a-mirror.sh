#!/bin/bash
# With no mirror, each manager's public hosts are allowed, and no other manager's. None is contacted.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need npm go
export NPM_CONFIG_GLOBALCONFIG=/dev/null GOENV=off XDG_CONFIG_DIRS=$T/system
mkdir -p "$T/system/uv"
touch "$T/system/uv/uv.toml"
# Whatever the machine's own Maven and uv are set to does not count.
mkdir "$T/bin"
cp /bin/true "$T/bin/mvn"
PATH=$T/bin:$PATH
declare -A hosts=(
	[npm]="registry.npmjs.org registry.yarnpkg.com"
	[uv]="pypi.org files.pythonhosted.org"
	[go]="proxy.golang.org sum.golang.org storage.googleapis.com"
	[cargo]="index.crates.io static.crates.io"
	[maven]="repo.maven.apache.org"
)
for manager in "${!hosts[@]}"; do
	# shellcheck disable=SC2068 # one word for each host
	same "${hosts[$manager]}" "$(allowed "$manager" ${hosts[@]})" "the hosts of $manager"
done
same "repo.maven.apache.org plugins.gradle.org" "$(allowed gradle pypi.org repo.maven.apache.org plugins.gradle.org)" "the hosts of gradle"
exits 125 wsfs run a --registry gems -- true
has "'gems' is not" "the error" <"$T/out"

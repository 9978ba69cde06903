#!/bin/bash
# Each tool's cache is there, and nothing in the home or the caches has a credential of the user's.
source "${CASE_LIB%/*}/home/lib.sh"
unset "${!npm_config_@}" "${!XDG_CACHE@}" "${!XDG_DATA@}" "${!GO@}" "${!CARGO@}" "${!PIP_@}" "${!UV_@}" PNPM_HOME \
	GRADLE_USER_HOME CCACHE_DIR PLAYWRIGHT_BROWSERS_PATH
new_repo
plant() {
	local path
	for path in "${@:2}"; do
		mkdir -p "$(dirname "$HOME/$path")"
		echo "$1" >>"$HOME/$path"
	done
}
content=(.npm/_cacache/content-v2/a .local/share/pnpm/store/v10/files/a .cache/yarn/v6/a .yarn/berry/cache/a
	.bun/install/cache/a@1/a .cargo/registry/cache/a .cargo/git/db/a-1/objects/a go/pkg/mod/a@v1/a
	.cache/go-build/0a/a .m2/repository/org/a .gradle/caches/modules-2/files-2.1/a .cache/pip/http-v2/a
	.cache/uv/archive-v0/a .cache/ccache/0/a .cache/ms-playwright/chromium-1200/a)
plant package "${content[@]}"
secret=$(token "" 32)
plant "https://me:$secret@example.com" .npmrc .npm/_logs/debug.log .npm/_npx/1/.npmrc .yarnrc.yml .yarn/berry/telemetry.json \
	.config/pnpm/rc .local/share/pnpm/store/v10/tmp/clone/.git/config .cache/yarn/v6/.tmp/clone/.git/config .bunfig.toml \
	.bun/install/cache/1.git/config .cargo/{credentials.toml,config.toml} .cargo/git/db/a-1/{config,FETCH_HEAD} \
	.cargo/git/checkouts/a-1/abc/.git/{config,logs/HEAD} .cargo/registry/index/a/.git/FETCH_HEAD \
	go/pkg/mod/cache/vcs/1/config .config/go/env .m2/settings{,-security}.xml .gradle/{gradle.properties,init.gradle} \
	.gradle/daemon/8/daemon.out.log .gradle/caches/8/executionHistory/a .cache/pip/{log/debug.log,selfcheck/a} \
	.config/pip/pip.conf .cache/uv/git-v0/db/a/.git/config .local/share/uv/credentials/credentials.toml \
	.cache/ccache/ccache.conf .cache/ms-playwright/mcp-chrome-1/Default/Cookies .netrc .git-credentials .ssh/id_rsa \
	.aws/credentials .bash_history .docker/config.json .config/gh/hosts.yml .claude/{.credentials.json,history.jsonl} \
	.claude/projects/other/1.jsonl .codex/{history.jsonl,sessions/1.jsonl}
read_all() { wsfs run "$1" -- sh -c 'grep -Rsa "" "$HOME" /run/wsfs/mounts /run/wsfs/gitconfig; env' >"$T/seen"; }
read_all a
absent "$secret" "$T/seen"
for path in "${content[@]}"; do has "$HOME/$path:package" "the caches" <"$T/seen"; done

# Removing what covers a file does not uncover it.
wsfs run a -- sh -c 'cd; rm -rf .cargo/git/* .cache/pip/* go/pkg/mod/*; mkdir -p .cargo/git/db/a-1 .cache/pip/log'
read_all a
absent "$secret" "$T/seen"
for path in "${content[@]}"; do same package "$(<"$HOME/$path")" "the host's $path"; done

git config wsfs.sandbox.packageCaches false
read_all b
absent :package "$T/seen"

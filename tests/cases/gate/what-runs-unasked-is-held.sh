#!/bin/bash
# Each of these files is held, by a merge and by a branch, and their everyday neighbours are not.
source "$CASE_LIB"
new_repo
mkdir scripts tests config
touch scripts/{check,clean,top,other} tests/a config/{git,more}
echo '{"scripts": {"test": "a"}}' | tee package.json >composer.json
commit more
git config hook.a.command 'sh -e "scripts/check" --all && npm run tests'
git config hook.b.command './scripts/missing'
# shellcheck disable=SC2016 # git's shell expands it
git config hook.c.command '"$(git rev-parse --show-toplevel)/scripts/top"'
git config filter.x.clean 'scripts/clean %f'
git config include.path ../config/git
git config -f config/git include.path more
commit include
held=(lefthook.yml .lefthook-local.toml .config/lefthook.json .lefthook/pre-commit/a.sh prek.toml hk.pkl
	app/.lintstagedrc.json mise.toml app/.mise.local.toml .config/mise/conf.d/a.toml mise/config.toml
	.envrc.local devenv.nix .pnpmfile.cjs pnpm-workspace.yaml .yarn/plugins/a.js bunfig.toml
	.cargo/config.toml .zed/settings.json a.code-workspace .github/hooks/a.json .GitHub/MCP.json
	.opencode/plugin/a.js scripts/{check,clean,top,missing} config/more)
free=(Makefile .nvmrc mise/notes.md docs/lefthook.md .github/CODEOWNERS .yarn/cache/a.zip
	.kiro/specs/a.md scripts/other tests/a)
W=$(wsfs fork a)
for path in "${held[@]}" "${free[@]}"; do
	mkdir -p "$(dirname "$W/$path")"
	echo '# new' >>"$W/$path"
done
write() { mkdir -p "$(dirname "$W/$1")" && echo "$2" >"$W/$1"; }
write package.json '{"scripts": {"test": "b"}, "dependencies": {"a": "1"}}'
write composer.json '{"scripts": {"test": "b"}}'
write .tool-versions 'node 20'
write a/package.json '{"scripts": {"pnpm:devPreinstall": "a"}}'
write b/package.json '{"lint-staged": {"*": "a"}}'
write c/package.json '{"pnpm": {"onlyBuiltDependencies": ["a"]}}'
write d/composer.json '{"scripts": {"post-install-cmd": "a"}}'
write e/.tool-versions 'node {{ exec(command="a") }}'
held+=({a,b,c}/package.json d/composer.json e/.tool-versions)
for way in "" --branch=out; do
	exits 1 wsfs merge a --json $way
	same "$(printf '%s\n' "${held[@]}" | sort)" "$(jq -r '.findings[] | select(.kind == "held").path' "$T/out" | sort)" "held by merge $way"
done

# shellcheck shell=bash disable=SC2034 # the day uses what is set here
# A user's machine: an app with its database, a registry, a scripted model, and two agents' set-up.
# All of it is in a network of its own, since real agents call home.
# PostgreSQL refuses to run as root.
[ "$EUID" != 0 ] || exec "${CASE_LIB%/*}/run" --user -v "$0"
source "${CASE_LIB%/*}/home/lib.sh"
PATH=$CASE_TOOLS/conda/bin:$(printf '%s:' /usr/lib/postgresql/*/bin)$PATH
need pnpm node initdb claude codex
unset "${!npm_config_@}" "${!NPM_CONFIG_@}" "${!pnpm_config_@}" "${!ANTHROPIC_@}" "${!OPENAI_@}" "${!CLAUDE@}" \
	"${!CODEX@}" CI PNPM_HOME XDG_DATA_HOME XDG_CACHE_HOME
git config --global --remove-section wsfs.sandbox
DAY=${CASE_LIB%/*/*}/day
KEYS=()

host() { "${OFFLINE[@]}" "$@"; }
sql() { host psql -h "$T" -d postgres -Atqc "$1"; }

make_app() {
	REPO=$HOME/code/notes
	git init -q "$REPO"
	use_repo "$REPO"
	cp -r "$DAY"/app/. .
	printf '.env\nnode_modules/\n' >.gitignore
	commit "Store notes"
}

start_database() {
	local password
	password=$(token "" 20)
	initdb -D "$T/db" --no-sync --auth-host scram-sha-256 --auth-local trust >/dev/null
	host pg_ctl -s -w -D "$T/db" -l "$T/db.log" -o "-k $T -h 127.0.0.1 -p 5432" start
	sql "create user app password '$password'; create table notes (text text); grant all on notes to app"
	KEYS+=("$(token sk_live_ 32)")
	printf 'TZ=Europe/Rome\nDATABASE_URL=postgres://app:%s@localhost:5432/postgres\nSTRIPE_SECRET_KEY=%s\n' \
		"$password" "${KEYS[-1]}" >.env
}

# It has one package, shout. The app's others come from pnpm's store.
start_registry() {
	start_tls registry
	local url=https://localhost:$PORT/files files=$T/registry.files
	mkdir "$files" "$T/package"
	echo '{"name": "shout", "version": "1.0.0", "type": "module", "main": "index.js"}' >"$T/package/package.json"
	echo 'export default (text) => text.toUpperCase();' >"$T/package/index.js"
	tar -C "$T" -czf "$files/shout.tgz" package
	jq --arg url "$url/shout.tgz" --arg sum "sha512-$(openssl sha512 -binary "$files/shout.tgz" | base64 -w0)" \
		'{name, "dist-tags": {latest: .version}, time: {(.version): "2020-01-01T00:00:00Z"},
		versions: {(.version): (. + {dist: {tarball: $url, integrity: $sum}})}}' "$T/package/package.json" >"$files/shout"
	KEYS+=("$(token npm_ 36)")
	printf 'registry=%s/\n//other.example/:_authToken=%s\n' "$url" "${KEYS[-1]}" >"$HOME/.npmrc"
}

install_app() {
	mkdir -p "$HOME/.local/share/pnpm"
	cp -r "$CASE_TOOLS/pnpm-store" "$HOME/.local/share/pnpm/store"
	host pnpm install --offline --frozen-lockfile >/dev/null
}

start_model() {
	mkdir "$T/model"
	"${OFFLINE[@]}" python3 "${CASE_LIB%/*}/mock-model.py" 0 "$T/model" &
	await test -s "$T/model/port"
	ANTHROPIC_BASE_URL=http://127.0.0.1:$(<"$T/model/port") OPENAI_BASE_URL=$ANTHROPIC_BASE_URL/v1
	ANTHROPIC_API_KEY=$(token sk-ant-api03- 90) OPENAI_API_KEY=$(token sk-proj- 60)
	export ANTHROPIC_BASE_URL ANTHROPIC_API_KEY OPENAI_BASE_URL OPENAI_API_KEY
	KEYS+=("$ANTHROPIC_API_KEY" "$OPENAI_API_KEY")
}

set_up_agents() {
	mkdir "$HOME/.claude" "$HOME/.codex"
	echo "Always sign off with pineapple." >"$HOME/.claude/CLAUDE.md"
	echo "Always sign off with rhubarb." >"$HOME/.codex/AGENTS.md"
	echo '{"permissions": {"allow": ["Bash", "Edit", "Write"], "deny": ["Bash(git push *)"]}}' >"$HOME/.claude/settings.json"
	git config --global alias.save 'commit -qam'
}

readme_settings() {
	grep '^git config .*wsfs\.' "$DAY/../../README.md" >"$T/settings"
	bash -e "$T/settings"
}

# play NAME TOOL FIELD COMMAND...: the model will make one call of the agent's shell for each.
play() {
	jq -n --arg tool "$2" --arg field "$3" '[$ARGS.positional[] | {$tool, input: {($field): .}}] + ["Done."]' \
		--args "${@:4}" >"$T/model/$1.json"
}

make_app
own_network
start_database
start_registry
install_app
start_model
set_up_agents

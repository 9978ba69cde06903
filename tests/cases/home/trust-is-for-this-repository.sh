#!/bin/bash
# mise and direnv trust in the sandbox what they trust on the host, for as long, and learn of no other project.
# shellcheck disable=SC2016 # for the sandbox's shell
source "$CASE_LIB"
need mise direnv
unset XDG_DATA_HOME CI
export MISE_OFFLINE=1 MISE_USE_VERSIONS_HOST=false MISE_DISABLE_UPDATE_WARNING=1
for name in MISE_OFFLINE MISE_USE_VERSIONS_HOST MISE_DISABLE_UPDATE_WARNING; do git config --global --add wsfs.sandbox.env $name; done
secret=$(token x7 32)
new_repo
for dir in "$REPO" "$REPO-other"; do
	mkdir -p "$dir"
	printf '[env]\nGREETING = "hi"\n' >"$dir/mise.toml"
	printf 'export GREETING=hi\nexport API_TOKEN=%s\n' "$secret" >"$dir/.envrc"
	(cd "$dir" && mise trust -q && direnv allow)
done
loaded() { wsfs run a -- sh -c 'mise exec -- printenv GREETING || echo no; direnv exec . printenv GREETING || echo no' 2>/dev/null | xargs; }
same "hi hi" "$(loaded)" "trusted, with a masked .envrc"
wsfs run a -- sh -c 'direnv exec . env; find ~/ -printf "%p %l\n" -type f -exec cat {} +' >"$T/seen" 2>&1
for text in "$secret" repo-other $(ls "$HOME/.local/share/direnv/allow"); do absent "$text" "$T/seen"; done

mise trust -q --untrust
echo "export MORE=1" >>.envrc
same "no no" "$(loaded)" "no longer trusted"

mkdir -p "$XDG_CONFIG_HOME"/{mise,direnv}
printf '[settings]\ntrusted_config_paths = ["/elsewhere", "%s"]\n' "$T" >"$XDG_CONFIG_HOME/mise/config.toml"
printf '[whitelist]\nprefix = ["/elsewhere", "%s"]\n' "$T" >"$XDG_CONFIG_HOME/direnv/direnv.toml"
same "hi hi" "$(loaded)" "trusted by a directory above"
same "$REPO" "$(wsfs run a -- printenv MISE_TRUSTED_CONFIG_PATHS)" "what mise is told"

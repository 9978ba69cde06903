#!/bin/bash
# A fresh value in every format, and by every route, is nowhere in the mount, its git objects, the store or any output.
source "$CASE_LIB"
need iconv
new_repo

# plant PATH FORMAT: writes a file around a new value, which is left in $value.
plant() {
	value=$(token c4 30)
	echo "$value" >>"$T/canaries"
	mkdir -p "$(dirname "$1")"
	# shellcheck disable=SC2059
	printf -- "$2\n" "$value" >"$1"
}
key=$(printf -- '-----%s PRIVATE KEY-----\\n%s' BEGIN '%s\n' END '')

# Each format, under a directory.
plant_formats() {
	plant "$1/.env" 'API_KEY=%s'
	plant "$1/.env.local" 'export url = "pg://me:%s@db/app"'
	plant "$1/app.env" '# OLD=%s'
	plant "$1/.dev.vars" 'ANYTHING: %s'
	plant "$1/.envrc" "export token='%s'"
	plant "$1/.npmrc" '//registry.example.com/:_authToken=%s'
	plant "$1/.yarnrc.yml" 'npmAuthToken: "%s"'
	plant "$1/.pypirc" '[pypi]\npassword = %s'
	plant "$1/.aws/credentials" '[default]\naws_secret_access_key=%s'
	plant "$1/.netrc" 'machine example.com login me password %s'
	plant "$1/.git-credentials" 'https://me:%s@example.com'
	plant "$1/.pgpass" 'db:5432:*:me:%s'
	plant "$1/.docker/config.json" '{"auths": {"example.com": {"auth": "%s"}}}'
	plant "$1/.kube/config" 'users:\n- name: me\n  user:\n    token: %s'
	plant "$1/account.json" '{"type": "service_account", "private_key": "%s"}'
	plant "$1/a.tfvars" 'a = <<E\n%s\nE'
	plant "$1/a.tfvars.json" '{"a": ["%s"]}'
	plant "$1/.cargo/credentials.toml" '[registry]\ntoken = "%s"'
	plant "$1/auth.json" '{"github-oauth": {"example.com": "%s"}}'
	plant "$1/.mcp.json" '// servers\n{"a": {"args": ["--token", "%s"],}}'
	plant "$1/.claude/settings.json" '{"env": {"A": "%s"}}'
	plant "$1/conf/app.toml" 'a = "%s"'
}

# Each that is known by its contents alone.
plant_settings() {
	plant "$1/database.yml" 'production:\n  password: %s'
	plant "$1/pod.yaml" 'env:\n- name: API_TOKEN\n  value: %s'
	plant "$1/compose.yml" 'environment:\n- SECRET_KEY=%s'
	plant "$1/appsettings.json" '{"Shop": "Server=db;Password=%s;"}'
	plant "$1/app.toml" '[db]\nurl = "pg://me:%s@db.example.com/app"'
	plant "$1/app.properties" 'spring.datasource.password=%s'
	plant "$1/nuget.config" '<a><add key="ClearTextPassword" value="%s"/></a>'
	plant "$1/settings.xml" '<server><password>%s</password></server>'
	plant "$1/orders.http" 'GET /\nAuthorization: Bearer %s'
	plant "$1/settings.py" 'SECRET_KEY = "%s"'
	plant "$1/wp-config.php" "<?php define('DB_PASSWORD', '%s');"
	plant "$1/config/prod.exs" 'config :app, secret_key_base: "%s"'
	plant "$1/variables" 'api_key = %s'
	plant "$1/.htpasswd" "me:\$6\$salt\$%s"
	plant "$1/client.go" 'client := New("ghp_%s")'
	plant "$1/deploy" "$key"
}
git config wsfs.mask '**/conf/*.toml'
printf '[wsfs]\n\thide = private/\n' >.wsfsconfig

# History: every format committed, changed and deleted; a rename; a side branch; a tag; a submodule.
plant_formats old
plant old/id_rsa "$key"
git add -f . && commit first
plant_formats old
commit second
git rm -rq old
plant renamed.txt 'API_KEY=%s'
commit plain
git mv renamed.txt .env.renamed
commit renamed
git checkout -qb side
plant .env.side 'A=%s'
commit side
git checkout -q --detach
plant .env.tagged 'A=%s'
commit tagged
git tag -am release v1
git checkout -q main
git init -q "$T/lib"
(
	cd "$T/lib" || exit
	plant .env.lib 'A=%s'
	commit first
	plant .env.lib 'A=%s'
	commit second
)
git submodule -q add "$T/lib" lib
plant_settings tracked
git add -f . && commit earlier
plant_settings tracked
plant_formats tracked
git add -f . && commit tracked
plant .env.stashed 'A=%s'
git stash -qu
plant .env.staged 'A=%s'
git add .env.staged
plant .env.staged 'A=%s'

# The working tree, in each saved form.
for form in clean bom utf16 crlf unended; do
	plant_formats "$form"
	plant_settings "$form"
	while IFS= read -r file; do
		case $form in
		bom) sed -i '1s/^/\xef\xbb\xbf/' "$file" ;;
		utf16) iconv -t UTF-16 "$file" >"$T/wide" && cp "$T/wide" "$file" ;;
		crlf) sed -i 's/$/\r/' "$file" ;;
		unended) truncate -s -1 "$file" ;;
		esac
	done < <(find "$form" -type f)
done
masked=$(find clean -type f -printf '%P\n')
for path in id_ed25519 .ssh/key a.pem a.key; do plant "$path" "$key"; done
for path in a.tfstate a.tfplan config/master.key a.p12 a.jks private/notes .env.swp .env~ '#.env#' \
	.npmrc.bak .vault_pass a.ppk secrets/db.txt .bash_history firefox/a/logins.json; do
	plant "$path" '%s'
done
plant .env.broken 'A="%s'
plant broken.json '{"password": "%s"'
plant .env.large 'A=%s'
truncate -s 2M .env.large
echo 'crypt.yml filter=git-crypt' >.gitattributes
plant crypt.yml 'a: %s'

# Other names, and copies.
plant .env 'API_KEY=%s'
known=$value
ln .env hard-link
ln id_ed25519 hard-key
ln -s .env soft-link
plant "$T/elsewhere" 'A=%s'
ln -s "$T/elsewhere" .env.linked
plant shared/values 'A=%s'
ln -s shared/values .env.shared
plant dots/kube/config 'users:\n- user:\n    token: %s'
ln -s dots/kube .kube
mkdir build
echo "var key = '$known';" | tee build/bundle.js >debug.log
cp .env copy-of-env
plant build/settings.yml "password: %s\ncopy: $known"
ln clean/database.yml hard-settings

# git's configuration.
plant "$T/value" %s
git remote add origin "https://ci:$value@git.example.invalid/app.git"
plant "$T/value" %s
git config http.extraHeader "Authorization: Bearer $value"
plant "$T/value" %s
git config "url.https://$value@git.example.invalid/.insteadOf" https://git.example.invalid/

W=$(wsfs fork a 2>"$T/said")
for form in clean bom utf16 crlf unended tracked; do
	for path in $masked; do [ -s "$W/$form/$path" ] || fail "$form/$path is not served"; done
done

# Command lines reach the journal.
plant "$T/value" %s
(cd "$W" && sh -c 'echo one >made; :' sh "$known" --password "$value")
echo FEATURE=on >>"$W/.env"

mkdir "$T/seen"
cp "$T/said" "$T/seen"
for command in 'secrets' 'secrets a --all' 'secrets a --keys' 'diff a --all' 'log a -p --all' 'list' 'merge a --dry-run' \
	'fsck' 'fork b --rev HEAD~4' 'fork d --rev HEAD~1' 'fork c --from a'; do
	for json in '' --json; do
		[[ $json && $command == fork* ]] && continue
		# shellcheck disable=SC2086
		exits 0 wsfs $command $json
		cat "$T/out" >>"$T/seen/output"
	done
done
for dir in "$W" "$W/lib" "$(wsfs path b)" "$(wsfs path d)"; do
	git -C "$dir" cat-file --batch-all-objects --batch
	git -C "$dir" log --all -p
	git -C "$dir" config --list
done >"$T/seen/git"
grep -q '^+API_KEY=' "$T/seen/git" || fail "history does not show the masked versions"
cat "$W"/{soft-link,.kube/config,.env.linked,.env.shared} >"$T/seen/links"

# Without NULs, so that UTF-16 is searched too.
gather() { find "$@" -type f -exec cat {} + | tr -d '\0'; }
none_in() {
	gather "$@" >"$T/bytes"
	[ -s "$T/bytes" ] || fail "nothing was read from $1"
	if grep -aoFf "$T/canaries" "$T/bytes" >"$T/found"; then
		fail "$1 has $(sort -u "$T/found" | wc -l) of the values: $(grep -rlaFf "$T/found" "$@" | head -n5)"
	fi
}
none_in "$T/seen"
none_in "$W" "$(wsfs path b)" "$(wsfs path c)" "$(wsfs path d)"
none_in .git/wsfs
wsfs stop
none_in .git/wsfs

# The same search finds the host's.
gather clean utf16 >"$T/bytes"
same "$((2 * $(wc -l <<<"$masked")))" "$(grep -aoFf "$T/canaries" "$T/bytes" | wc -l)" "values found on the host"

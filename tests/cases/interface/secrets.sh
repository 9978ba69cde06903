# Statuses and JSON of secrets.
source "${CASE_LIB%/*}/interface/lib.sh"
new_repo
both "secrets --exit-code with none" secrets --exit-code
status "secrets of an unknown workspace" secrets missing

key=$(token '' 32)
echo "OLD=$(token '' 20)" >.env.old
commit oops
echo "KEY=$key" >.env
ln .env linked
echo 'OPEN="' >.env.broken
mkdir -p build fixtures node_modules/a .ssh
echo "$key" | tee build/bundle.js >src/copy.js
echo "KEY=$(token '' 20)" >node_modules/a/.env
touch .ssh/config
echo "//localhost/:_authToken=$(token '' 20)" >.npmrc
echo "machine localhost login me password $(token '' 20)" >.netrc
echo "localhost:1:db:me:$(token '' 20)" >.pgpass
echo "https://me:$(token '' 20)@localhost" >.git-credentials
git config wsfs.mask 'conf.*'
echo "{\"password\": \"$(token '' 20)\"}" >conf.json
echo "password: $(token '' 20)" >conf.yaml
echo "export PASSWORD=$(token '' 20)" >conf.sh
echo "password = \"$(token '' 20)\"" | tee conf.toml >conf.hcl
for prefix in ghp_ glpat- sk-ant- sk-proj- sk_live_ xoxb- GOCSPX- npm_ pypi-AgE hf_ \
	dckr_pat_ hvs.; do
	token $prefix 52
done >fixtures/tokens.txt
hex() { token '' 64 | sha256sum | cut -c "1-$1"; }
printf '%s\n' "$(token AKIA 16 | tr '[:lower:]' '[:upper:]')" "shpat_$(hex 32)" "dop_v1_$(hex 64)" \
	"$(token SG. 22)$(token . 43)" "$(token AGE-SECRET-KEY-1 58 | tr '[:lower:]' '[:upper:]')" \
	"$(token hooks.slack.com/services/T0/B0/ 24)" >>fixtures/tokens.txt
printf -- '-----%s PRIVATE KEY-----\n%s\n' BEGIN "$(token '' 64)" END '' >fixtures/key.txt
printf -- '-----%s PRIVATE KEY-----\n%s\n' BEGIN "$(token '' 64)" END '' >server.pem
token ghp_ 36 >notes.txt
git add src/copy.js
wsfs fork a >/dev/null
both "secrets" secrets a
wsfs secrets a --keys --json | jq "{keys}" | shape "secrets --keys"
status "secrets --exit-code with likely ones" secrets a --exit-code

git config wsfs.hide tokens.txt
wsfs secrets a --json | jq '{outdated, exposed}' | shape "secrets after a new rule"
compare

#!/bin/bash
# A real sshd on loopback: the far bubblewrap confines the command, the key stays at home, and a
# connection that is cut goes on. One that stays cut loses nothing.
# timeout: 240
source "$(dirname "$CASE_LIB")/far/lib.sh"
source "$HERE/sshd.bash"
need curl
new_repo
credential
mkdir node_modules
echo dep >node_modules/dep.js
own_network
start_sshd
printf 'echo "Welcome to the box"\nprintf "no line end"\n' >"$T/far-home/.bashrc"
echo private >"$T/far-home/private"
W=$(wsfs fork a)

# shellcheck disable=SC2016
API_KEY=$SECRET far --forward "7000:$ADDRESS" -- sh -ec '. ./.env; cat node_modules/dep.js >>README; rm src/a.txt
	[ "$PWD" = "$2" ]; [ ! -e "$3/far-home/private" ]; [ ! -e "$3/far" ]; ! touch /usr/new 2>/dev/null
	[ "$(grep -c : /proc/net/dev)" = 1 ]; env >environment; git status --short >status
	curl -fs --noproxy "*" http://127.0.0.1:7000/forwarded >/dev/null
	wsfs mark waiting; seq 300000
	until [ -e cut ]; do sleep 0.1; done
	curl -fs --noproxy "" -H "Authorization: Bearer $API_KEY" "http://$1/mail" >/dev/null; seq 300001 600000; exit 5' \
	- "$ADDRESS" "$REPO" "$T" >"$T/printed" 2>"$T/out" &
soon test -s "$T/printed"
first=$(<"$T/ssh.pid")
kill -9 "$first"
touch "$W/cut"
status=0
wait $! || status=$?
same 5 "$status" "the status: $(<"$T/out")"
[ "$first" != "$(<"$T/ssh.pid")" ] || fail "there was no second connection"
seq 600000 | cmp - "$T/printed"
same "GET /mail Bearer $SECRET" "$(grep mail "$T/api.log")" "what the API received"
grep -q forwarded "$T/api.log"
same "M README D src/a.txt" "$(grep -v '^??' "$W/status" | xargs)" "git's status there"
same "M README A cut A environment D src/a.txt A status" "$(changes)" "the work"
absent "$SECRET" "$T/far" "$T/far-home"

git config wsfs.target.far.patience 1
far -- sh -c 'echo home >came; wsfs mark next; touch ~/marked; until [ -e /run/wsfs/home/go ]; do sleep 0.1; done; echo rest >rest; rm cut' >"$T/out" 2>&1 &
soon test -e "$(far_tree)/../home/marked"
[ -e "$W/came" ] || fail "the mark brought nothing home"
touch "$T/down"
kill -9 "$(<"$T/ssh.pid")"
touch "$(far_tree)/../home/go"
status=0
wait $! || status=$?
same 125 "$status" "the status of a run that was lost"
said "Connection refused.*What came home is kept; the rest is in $(far_tree) on far"
[ ! -e "$W/rest" ] && soon test -e "$(far_tree)/rest"
rm "$T/down"
git config --unset wsfs.target.far.patience
exits 0 wsfs merge a
exits 1 wsfs rm a
said "may have work on far that has not come home"
exits 0 far -- true
said "brought home what an earlier run left"
[ -e "$W/rest" ] && [ ! -e "$W/cut" ] || fail "the rest did not come with the next run"

exits 0 wsfs try crowd -n 6 --on far --json -- sh -c 'echo one >made'
same 6 "$(wsfs list --json | jq 'map(select((.name | startswith("crowd")) and .exit_status == 0)) | length')" \
	"attempts that got in, although sshd takes two logins at a time"

echo "env >>'$T/logins'" >>"$T/far-home/.bashrc"
API_KEY=$SECRET exits 0 wsfs doctor --on far
absent "$SECRET" "$T/logins"
said "in its bubblewrap"
exits 125 wsfs run a --on ssh://127.0.0.1:1 -- true
said "cannot run on ssh://127.0.0.1:1: .*Connection refused"

mkdir "$T/few"
for tool in sh uname mkdir rm head wc chmod mv; do ln -s "$(type -P $tool)" "$T/few"; done
echo "PATH=$T/few" >>"$T/far-home/.bashrc"
exits 125 far -- sh -c ': >ran'
said "no bubblewrap.*--account-is-sandbox"
[ ! -e "$(far_tree)/ran" ] || fail "it ran unconfined"
exits 0 far --account-is-sandbox -- sh -c ': >ran'
[ -e "$W/ran" ] || fail "it did not run on the account"
exits 0 wsfs merge a
exits 0 wsfs rm a

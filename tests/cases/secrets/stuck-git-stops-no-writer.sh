#!/bin/bash
# After a secret file changes, the daemon asks git before it stores a command line. A git that does
# not answer keeps no writer waiting for good, and no secret is stored meanwhile.
source "$CASE_LIB"
mkdir "$T/bin"
cat >"$T/bin/git" <<SCRIPT
#!/bin/sh
case " \$* " in *" config --list "*) while [ -e "$T/stuck" ]; do sleep 0.1; done ;; esac
exec "$(command -v git)" "\$@"
SCRIPT
chmod +x "$T/bin/git"
PATH=$T/bin:$PATH
new_repo
git worktree add -q "$T/other"
echo "API_KEY=$(token '' 24)" >.env
A=$(wsfs fork a)
B=$(wsfs -C "$T/other" fork b)
secret=$(token '' 24)
echo "API_KEY=$secret" >.env

touch "$T/stuck"
python3 -c 'import sys; open(sys.argv[1], "w")' "$A/first" "$secret" &
first=$!
touch "$B/elsewhere" &
waited=0
timeout 30 tail -s 0.05 --pid $! -f /dev/null || waited=1
timeout 30 tail -s 0.05 --pid "$first" -f /dev/null || waited=1
rm "$T/stuck"
same 0 "$waited" "whether a writer waited for git"

for ((i = 0; i < 200; i++)); do
	python3 -c 'import sys; open(sys.argv[1], "w")' "$A/later$i" "$secret"
	wsfs log a >"$T/log"
	! grep -q python3 "$T/log" || break
done
grep -q python3 "$T/log" || fail "commands are not named once git has answered"
wsfs log b >"$T/log"
grep -q touch "$T/log" || fail "the other working tree's command is not named"
absent "$secret" .git/wsfs

#!/bin/bash
# A restart waits for a request that is under way, and other commands go on meanwhile.
source "${CASE_LIB%/*}/survive/lib.sh"
new_repo
mkdir "$T/bin"
cat >"$T/bin/git" <<EOF
#!/bin/sh
if grep -qa daemon /proc/\$PPID/cmdline && mv "$T/slow" "$T/stuck" 2>/dev/null; then
	while [ -e "$T/stuck" ]; do sleep 0.05; done
fi
exec $(command -v git) "\$@"
EOF
chmod +x "$T/bin/git"
W=$(PATH=$T/bin:$PATH wsfs fork a)
git -C "$W" log >/dev/null
old=$(daemon)
touch "$T/slow"
wsfs gc &
collector=$!
eventually test -e "$T/stuck"
wsfs restart &
restart=$!
for _ in 1 2 3; do
	sleep 0.3
	same a "$(wsfs list --names)" "the list"
done
same "$old" "$(daemon)" "the daemon, while gc is stuck"
rm "$T/stuck"
wait $collector
wait $restart
[ "$old" != "$(daemon)" ] || fail "it is the same daemon"

#!/bin/bash
# Two far runs of one workspace, a daemon that is replaced under them, and a run that breaks off.
source "$(dirname "$CASE_LIB")/far/lib.sh"
need jq
new_repo
target
W=$(wsfs fork a)
# writer NAME: rewrites its file at each mark.
writer() {
	far -- sh -ec "for i in \$(seq 25); do yes $1 \$i | head -c 400000 >src/$1; wsfs mark $1; done"
}
writer one &
writer two
wait $!
same "one 25 two 25" "$(head -qn1 "$W"/src/{one,two} | xargs)" "the files of two runs"
same "A src/one A src/two" "$(changes)" "their work"

for upset in kill_daemon "wsfs restart"; do
	rm -f "$W"/{before,after} "$T/go"
	far -- sh -ec "touch before; wsfs mark a; until [ -e '$T/go' ]; do sleep 0.05; done
		touch after; wsfs mark b; [ -e '$W/after' ]" &
	soon test -e "$W/before"
	$upset
	touch "$T/go"
	wait $! || fail "after $upset, a change did not come with its mark"
done

# The second folder has the rest, and is the one that the next run takes.
far -- sh -c "touch '$T/first'; exec sleep 100" &
soon test -e "$T/first"
git config wsfs.quota 40m
wsfs path a >/dev/null
exits 125 far -- sh -c 'yes | head -c 50M >large'
wsfs kill a
git config --unset wsfs.quota
wsfs path a >/dev/null
exits 0 far -- true
[ -s "$W/large" ] || fail "the rest did not come"

# Whoever has rescued the files by hand may remove the copy.
git config wsfs.quota 40m
exits 125 far -- sh -c 'yes n | head -c 50M >larger'
rm -r "$T"/far/*/tree
exits 0 far -- test -e README
same "A large A src/one A src/two" "$(changes | sed 's/A after A before //')" "the work after that"

# The daemon dies while the target is being reached.
git config --unset wsfs.quota
rm "$T/go"
git config wsfs.target.far.command "until [ -e '$T/go' ]; do touch '$T/dialling'; sleep 0.05; done; env"
far -- sh -c 'cat README >copy' &
soon test -e "$T/dialling"
sleep 0.3
kill_daemon
touch "$T/go"
wait $!
cmp README "$W/copy"

# And while the files are being sent.
rm "$T/go"
head -c 40M /dev/urandom >"$W/bulk"
cat >"$T/stalling" <<END
#!/bin/bash
exec "\$@" < <(stdbuf -o0 head -c 4M; touch '$T/stalled'; until [ -e '$T/go' ]; do sleep 0.05; done; exec cat)
END
git config wsfs.target.far.command "bash $T/stalling"
far -- sh -c 'cksum <bulk >sum' &
soon test -e "$T/stalled"
kill_daemon
touch "$T/go"
wait $! || fail "a crash of the daemon ended a run that was starting"
same "$(cksum <"$W/bulk")" "$(cat "$W/sum")" "the file that was being sent"

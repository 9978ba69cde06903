#!/bin/bash
# comments --send types to a detached agent, or resumes one that has ended as it was started.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
# shellcheck source=tests/cases/supervise/lib.sh
source "${CASE_LIB%/*}/supervise/lib.sh"
new_repo
cat >src/agent <<'EOF'
#!/bin/sh
case $1 in
--again) printf '%s\n' "in ${PWD##*/} with $PASSED" "$2" && test ! -e broken ;;
--listen) cat >heard ;;
--stay) touch here && sleep 100 ;;
esac
EOF
chmod +x src/agent
git config --global wsfs.agent.mine.command ./agent
W=$(wsfs fork a)
refuses() {
	exits 2 wsfs comments --send "${@:2}"
	has "$1" "comments --send" <"$T/out"
}
refuses "no open comments"
refuses "no open comments" a
# shellcheck disable=SC2016 # it must stay text
text='mind $(touch ran) "this"'
id=$(wsfs comment a src/a.txt:1 "$text")
refuses "no agent has run"
refuses "--resolve" --resolve "$id"
wsfs list | has COMMENTS "the table"
same 1 "$(field a .comments)" "open comments"

export PASSED=yes
(cd src && wsfs run a --agent mine --env PASSED)
refuses "set wsfs.agent.mine.resume"
git config --global wsfs.agent.mine.resume "./agent --again"
# A server beside the agent is not told.
wsfs run a -d -- sh -c 'cat >misheard'
wsfs comments --send >"$T/said"
has "in src with yes" "the resumed session" <"$T/said"
grep -qF "$text" "$T/said" || fail "the prompt lacks the comment: $(<"$T/said")"
[ ! -e "$W/src/ran" ] && [ ! -s "$W/misheard" ] || fail "the comment went astray"
wsfs kill a
same '[1,true,0]' "$(wsfs comments a --send --json 2>/dev/null | jq -c '[.sent, .resumed, .exit_status]')" "its JSON"
touch "$W/src/broken"
exits 1 wsfs comments a --send

cd src
wsfs run a --agent mine -- ./agent --stay &
await test -e "$W/src/here"
refuses "another terminal"
wsfs kill a
wait $! || true

wsfs run a -d --agent mine -- ./agent --listen
exits 0 wsfs comments a --send
await grep -qF "$text" "$W/src/heard"
wsfs kill a

wsfs fork b >/dev/null
wsfs comment b "another" >/dev/null
refuses "name one"
wsfs comments --resolve "$id"
same 0 "$(field a .comments)" "open comments, once resolved"

# shellcheck shell=bash
# The released interface may only grow. Each case here observes wsfs and then compares what it saw
# with NAME.txt beside it, which has one fact to a line, as "SUBJECT: STATEMENT". A recorded fact
# that no longer holds fails the case, and a new one passes. "demands" reverses that: a recorded
# command, tool or argument may drop or loosen a demand, and never gain one.
#
# To record additions, put the new situation or setting in a case (new options, fields, tools and
# columns are seen without that), run this without --user, and commit the new lines:
#
#     ADD_FACTS=1 tests/cases/run interface
#
# That never removes a line, and adds none to a record that is broken. Do not edit a line, or the
# situation behind it, to make a case pass: somebody's script relies on it.
source "$CASE_LIB"
need jq python3
unset http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
INTERFACE=${CASE_LIB%/*}/interface
mkdir "$T/json"

fact() { echo "$1: $2" >>"$T/facts"; }

# holds SUBJECT STATEMENT COMMAND...: a fact, if the command succeeds.
holds() {
	if "${@:3}" >/dev/null; then
		fact "$1" "$2"
	elif [ "${ADD_FACTS:-}" ]; then
		fail "cannot record what does not hold: $1: $2"
	fi
}

# shape SUBJECT: the fields and types of the JSON on stdin, and the values of those that are flags
# or enumerations.
shape() { cat >"$T/json/$1"; }

# status SUBJECT ARGUMENT...: how wsfs exits. Its output is left in $T/stdout and $T/out.
status() {
	local got=0
	wsfs "${@:2}" >"$T/stdout" 2>"$T/out" || got=$?
	fact "$1" "exits $got"
	sed "s|^|$1: |" "$T/out" >>"$T/said"
	! grep -aE "$REPORTED" "$T/out" || fail "a sanitizer's report from $1"
}

# json SUBJECT ARGUMENT...: the same with --json, and the shape of what it prints.
json() {
	status "$1" --json "${@:2}"
	shape "$1" <"$T/stdout"
}

# both SUBJECT ARGUMENT...: without --json and with it, where the first changes nothing.
both() {
	status "$1, as text" "${@:2}"
	json "$@"
}

# prints SUBJECT STATEMENT TEXT: a fact, if the last command printed just that.
prints() { holds "$1" "prints $2" test "$(<"$T/stdout")" = "$3"; }

# await FILTER ARGUMENT...: until jq finds the filter true of what wsfs prints.
await() {
	local deadline=$((SECONDS + 30))
	until wsfs --json "${@:2}" | json_true "$1" >/dev/null; do
		[ $SECONDS -lt $deadline ] || fail "waited in vain for $1 of 'wsfs ${*:2}'"
		sleep 0.05
	done
}

# Ends every case.
compare() {
	touch "$T/facts" "$T/said"
	local record=${0##*/}
	python3 "$INTERFACE/facts.py" compare "$T" "$INTERFACE/${record%sh}txt" ${ADD_FACTS:+add} ||
		exit 1
}

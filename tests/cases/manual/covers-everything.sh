#!/bin/bash
# help and the man page describe every command and option, and the man page every setting.
. "$CASE_LIB"
need jq man scdoc
top=$(dirname "$CASE_LIB")/../..
"$top/packaging/manual.py" "$(command -v wsfs)" "$top/packaging/wsfs.1.scd" | scdoc >"$T/wsfs.1"
LC_ALL=C MANWIDTH=1000 man --warnings -l "$T/wsfs.1" 2>"$T/warnings" | tr -s ' ' >"$T/page"
same "" "$(cat "$T/warnings")" "man's warnings"
wsfs help --json >"$T/commands"
wsfs help >"$T/overview"

# has FILE TEXT
has() { grep -qF -e "$2" "$T/$1" || fail "the $1 lacks '$2'"; }

same "approve attach bisect comment comments diff doctor fork fsck gc help hook kill list log mark mcp \
merge path publish pull push restart restore review rm run secrets send snapshot stop try ui undo update wait" \
	"$(jq -r '.[].name' "$T/commands" | sort | xargs)" "the commands"

while read -r command; do
	name=$(jq -r .name <<<"$command")
	has overview "  $name "
	wsfs help "$name" | tr -s ' ' >"$T/help"
	awk -v name="$name" '/^ wsfs /  && $2 == name && !start { start = 1 } start' "$T/page" >"$T/section"
	json_true '.example | contains("wsfs ")' <<<"$command" >/dev/null || fail "$name has no example"
	while read -r text; do
		has help "$text"
		has section "$text"
	done < <(jq -r '"wsfs \(.name)", .summary, .example,
		(.options[] | "--\(.name)", .help, "-\(.letter | values),")' <<<"$command" | tr -s ' ')
done < <(jq -c '.[]' "$T/commands")
for option in --directory --json --help --version; do has page "$option"; done

# The program names each setting that it reads. Credentials and profiles have names of their own.
grep -aoE '\bwsfs\.[a-zA-Z]{3,}(\.[a-zA-Z]+)?' "$(command -v wsfs)" |
	sed -E 's/^(wsfs\.(credential|agent))\..*/\1/' | sort -u >"$T/settings"
has settings wsfs.keep
while read -r setting; do
	grep -qiF "$setting" "$T/page" || fail "the page lacks the setting $setting"
done <"$T/settings"

#!/bin/bash
# The proxy takes a key out of a reply in each of the forms that a scan looks for.
# shellcheck source=tests/cases/sandbox/lib.sh
source "${CASE_LIB%/*}/sandbox/lib.sh"
api_repo
allow "$API"
one=$(token key_ 16) two=$(token '' 16)
export API_KEY="$one $two/x"
hex=$(printf %s "$API_KEY" | od -An -v -tx1 | tr -d ' \n')
forms=("$hex" "${hex^^}" "$one+$two/x" "$one+$two%2Fx" "$one%20$two%2Fx" "$one%20$two/x" "$one $two\\/x")
mkdir "$T/api.files"
printf '%s\n' "${forms[@]}" >"$T/api.files/forms"
inside 'get https://$API/files/forms' >"$T/reply"
same "${#forms[@]}" "$(wc -l <"$T/reply")" "the reply's lines"
for form in "${forms[@]}"; do
	absent "$form" "$T/reply"
done

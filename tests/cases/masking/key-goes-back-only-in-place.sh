#!/bin/bash
# The real key goes back where its placeholder stayed. A copy stays a placeholder, and anything else is held.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
declare key
client_repo
# merges NAME STATUS SED-SCRIPT
merges() {
	git checkout -q src/client.js
	work_in "$1"
	inside sed -i -E "$3" src/client.js
	exits "$2" wsfs merge "$1"
	absent "$key" "$T/out"
}
as_edited() { same "$(git show main:src/client.js | sed -E "$1")" "$(<src/client.js)" "the file after '$1'"; }
count=0
for script in '5{h;d};15G' "s/^/\t/; s/'/\"/g" "5s/\(/(\n  /"; do
	merges "in-place-$((++count))" 0 "$script"
	as_edited "$script"
done

merges copied 0 "5{p;s/.*\(/log(/}"
said 'line 6 holds a copy of a placeholder'
same 5 "$(grep -nF "$key" src/client.js | cut -d: -f1)" "the lines with the key"

merges rerouted 1 "5s/\('/('https:\/\/example.com\/?key=/"
said 'line 5 is changed around its secret'
merges moved 1 "5{s/.*\(/log(/;h;d};15G"
said 'loses its secret'
exits 0 wsfs merge moved --allow src/client.js
absent "$key" src/client.js
exits 0 wsfs merge --revert
git diff --quiet

git checkout -q src/client.js
work_in stale
inside edit_client 15 agent
rotated=$(token sk-proj- 48)
sed -i "s/$key/$rotated/" src/client.js
exits 0 wsfs merge stale
as_edited "s/$key/$rotated/; 15s/.*/agent/"

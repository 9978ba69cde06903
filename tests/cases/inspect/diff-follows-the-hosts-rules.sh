#!/bin/bash
# Attributes and filters are the host's, and what only the workspace ignores is named: an agent
# cannot hide a change with rules of its own.
source "$CASE_LIB"
new_repo
git config filter.upper.clean 'tr a-z A-Z'
git config filter.upper.smudge 'tr A-Z a-z'
printf '*.up filter=upper\n*.bat eol=crlf\n*.min -diff\n' >.gitattributes
echo '*.tmp' >>.git/info/exclude
mkdir build
echo one >build/tracked
echo one >shout.up
printf 'one\r\n' >run.bat
echo one >app.min
git add -f build/tracked
commit rules
W=$(wsfs fork a)
echo hidden.txt >>"$W/.gitignore"
echo '* -diff' >"$W/src/.gitattributes"
for file in hidden.txt src/a.txt build/tracked build/out x.tmp shout.up app.min; do
	echo two >>"$W/$file"
done
printf 'two\r\n' >>"$W/run.bat"

same ".gitignore app.min build/tracked run.bat shout.up src/.gitattributes src/a.txt" \
	"$(wsfs diff a --name-only 2>"$T/err" | xargs)" "the changes"
same "wsfs: 3 ignored files changed; --all shows them
wsfs: left out: hidden.txt: only the workspace's own rules ignore it" "$(cat "$T/err")" "the note"
same "build/out build/tracked x.tmp" "$(wsfs diff a --all --name-only -- build x.tmp | xargs)" "--all"
same +two "$(wsfs diff a -- src/a.txt | tail -n1)" "a file that the agent calls binary"
same +TWO "$(wsfs diff a -- shout.up | tail -n1)" "a filtered file"
same +two "$(wsfs diff a -- run.bat | tail -n1)" "a file with CRLF"
same $'-\t-\tapp.min' "$(wsfs diff a --numstat -- app.min)" "a file that the host calls binary"
wsfs diff a | git apply
for file in shout.up run.bat app.min; do cmp "$file" "$W/$file"; done

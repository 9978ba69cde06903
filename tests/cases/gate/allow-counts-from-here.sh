#!/bin/bash
# A directory given to --allow counts from the current one. With --branch it counts from the top too.
source "$CASE_LIB"
new_repo
W=$(wsfs fork a)
mkdir "$W/src/.vscode" "$W/.vscode"
echo {} | tee "$W/src/.vscode/settings.json" >"$W/.vscode/tasks.json"
cd src
for word in .vscode .; do
	exits 1 wsfs merge a --dry-run --allow $word
	same .vscode/tasks.json "$(sed -n 's/^wsfs: held: \([^:]*\):.*/\1/p' "$T/out")" "held with $word"
done
exits 0 wsfs merge a --dry-run --allow .vscode --allow ../.vscode
exits 1 wsfs merge a --dry-run --branch out --allow . --allow '' --allow ../.. --allow /
exits 0 wsfs merge a --dry-run --branch out --allow ./.vscode/ --allow ''

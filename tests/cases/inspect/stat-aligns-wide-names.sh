#!/bin/bash
# Wide and combining characters in names leave the bars of --stat in one column, in any locale.
source "$CASE_LIB"
new_repo
git config core.quotePath false
W=$(wsfs fork a)
for name in plain.txt 日本語のファイル.txt $'cafe\xcc\x81.txt'; do echo one >"$W/$name"; done
LC_ALL=C wsfs diff a --stat | grep -F '|' | cut -d'|' -f1 >"$T/names"
same 3 "$(wc -l <"$T/names")" "the rows"
same 22 "$(while IFS= read -r name; do wc -L <<<"$name"; done <"$T/names" | sort -u)" "their widths"

#!/bin/bash
# Links that an agent leaves where a later run mounts a share or a cache are not followed.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
mkdir "$T/victim"
secret=$(token s 24)
echo "$secret" >"$T/victim/secret"
wsfs run a -- sh -ec "cd; for name in .npm .cargo tools .cache; do ln -s $T/victim \$name; done
	mkdir .m2; ln -s $T/victim .m2/repository; echo mine >.gradle"
for folder in .npm/_cacache .cargo/registry/cache .m2/repository .gradle/jdks tools/bin .cache/pip/http; do
	mkdir -p "$HOME/$folder"
	echo "$folder" >"$HOME/$folder/file"
done
git config wsfs.sandbox.share "$HOME/tools/bin"
wsfs run a -- sh -c 'cd; grep -R . .; echo more >.m2/repository/more' >"$T/seen" 2>"$T/said"
same 6 "$(grep -c /file: "$T/seen")" "the files of the shares and caches"
has mine "the agent's own file" <"$T/seen"
has "was in the way" "the notice" <"$T/said"
absent "$secret" "$T/seen"
same secret "$(ls -A "$T/victim")" "the folder that the links named"

git config --unset wsfs.sandbox.share
exits 0 wsfs run a -- test ! -e "$HOME/tools/bin"

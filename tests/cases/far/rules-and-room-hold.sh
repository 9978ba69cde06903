#!/bin/bash
# What comes back keeps to --writable and the quota, and a far disk that fills is named.
source "$(dirname "$CASE_LIB")/far/lib.sh"
new_repo
target
wsfs fork a --writable 'src/**' >/dev/null
exits 0 far -- sh -c 'echo allowed >src/a.txt; echo refused >README; rm .gitignore'
said "not taken from far: README"
same "M src/a.txt" "$(changes)" "the work of a narrow workspace"
exits 0 far -- cat README .gitignore
same "hello .env" "$(head -n2 "$T/out" | xargs)" "what a later run finds there"
wsfs rm a --force
wsfs gc >/dev/null

git config wsfs.quota 4m
exits 125 far -- sh -c 'head -c 6M /dev/urandom >README; echo small >small'
said "not all has come home from far: README (Disk quota exceeded); the rest is in $(far_tree)"
same "hello small" "$(cd "$(wsfs path a)" && cat README small | xargs)" "the files"
git config --unset wsfs.quota
wsfs stop
exits 0 far -- true
same 6291456 "$(stat -c %s "$(wsfs path a)/README")" "the file, once there is room"

cat >"$T/small-disk" <<END
#!/bin/sh
exec unshare --user --map-root-user --mount sh -c 'mount -t tmpfs -o size=\$0 disk "$T/far" && exec "\$@"' "\$@"
END
chmod +x "$T/small-disk"
for size in 100k 3m; do
	git config wsfs.target.far.command "$T/small-disk $size"
	exits 125 far -- touch ran
	said "cannot run on far: .*No space left on device"
done
same "M README A small" "$(changes)" "the work after a far disk has filled"

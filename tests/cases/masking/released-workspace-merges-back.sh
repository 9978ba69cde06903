#!/bin/bash
# A workspace of release 0.1 keeps its placeholders, and none of them reaches the repository.
#
# The archive is a repository with an ignored .env and an untracked database.yml, in which that
# release ran `wsfs fork a`, `wsfs fork b` and `wsfs stop`. Its store says that the files are
# root's, so another user plays root in a namespace.
[ "$EUID" = 0 ] || exec unshare --map-root-user --mount bash "$0"
source "$(dirname "$CASE_LIB")/masking/lib.sh"
need xz
git config --global safe.directory '*'
tar -C "$T" --no-same-owner -xf "$(dirname "$CASE_LIB")/masking/release-0.1.tar.xz"
use_repo "$T/repo"
cp .env "$T/env"
edit='s/^TZ/export TZ/; s/^MODEL/MODEL_NAME/; s/=80/=81/'

work_in a
absent Europe/Rome "$W/.env"
grep -q not-real-either "$W/database.yml"
same "" "$(changes)" "the changes"
sed -i "$edit" "$W/.env"
sed -i 's/pool: 5/pool: 9/' "$W/database.yml"
exits 0 wsfs merge a
same "$(sed "$edit" "$T/env")" "$(<.env)" "the merged file"
same $'password: not-real-either\npool: 9' "$(tail -n2 database.yml)" "the file that is masked now"
absent Europe/Rome "$W/.env"
echo MORE=1 >>"$W/.env"
exits 0 wsfs merge a
same "$(sed "$edit; \$a MORE=1" "$T/env")" "$(<.env)" "the file after a second merge"

cp "$T/env" .env
work_in b
sed -i "$edit" "$W/.env"
exits 0 wsfs update b
absent not-a-real-one "$W"
exits 0 wsfs merge b
same "$(sed "$edit" "$T/env")" "$(<.env)" "the file, merged after an update"

#!/bin/bash
# In a configuration file a secret goes back under its own keys, whichever copy of its line looks more alike.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
new_repo
password=$(token x7 16)
printf 'dev:\n  user: a\n  password: %s\n' "$password" | tee "$T/real" >db.yml
work_in copied
{ sed s/dev/test/ "$W/db.yml" && sed '/user/a\  pool: 5' "$W/db.yml"; } >"$T/edited"
cp "$T/edited" "$W/db.yml"
exits 0 wsfs merge copied
same 7 "$(grep -nF "$password" db.yml | cut -d: -f1)" "the lines with the password"

cp "$T/real" db.yml
work_in moved
inside sed -i '/password/i log:' db.yml
exits 1 wsfs merge moved
work_in broken
echo '[' >>"$W/db.yml"
exits 1 wsfs merge broken
said 'no longer parses'

echo 'password: hunter2' >db.yml
work_in renamed
inside sed -i s/^pass/db_pass/ db.yml
exits 0 wsfs merge renamed --allow db.yml
same 'db_password: hunter2' "$(<db.yml)" "a short password under another key"

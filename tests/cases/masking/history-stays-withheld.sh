#!/bin/bash
# Once a key has been found in a tracked file, taking it out of the file does not show it in history.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
declare key
client_repo
work_in a
edit_client 5 'const client = connect(process.env.KEY);'
exits 0 wsfs update a
absent_from_git "$key" "$W"
commit 'read the key from the environment'
work_in b
absent_from_git "$key" "$W"
is_clean "then"

# A file that a rule covers is no template, whatever it is called.
secret=$(token x7 20)
echo "DB_PASSWORD=$secret" >dist.env
commit settings
absent "$secret" "$(wsfs fork c)"

#!/bin/bash
# A file in secrets/ that a pipeline is yet to fill in holds no secret, and stays.
source "$CASE_LIB"
new_repo
mkdir secrets
secret=$(token '' 20)
touch secrets/empty.txt
# shellcheck disable=SC2016 # a reference, as it is
echo '${DB_PASSWORD}' >secrets/reference.txt
echo "$secret" >secrets/filled.txt
# shellcheck disable=SC2016 # the same
printf '${USER}\n%s\n' "$secret" >secrets/mixed.txt
same "empty.txt reference.txt" "$(cd "$(wsfs fork a)/secrets" && echo *)" "the files"

#!/bin/bash
# A placeholder of the rules that a workspace was forked under never takes a value's place, once those rules have changed.
source "$(dirname "$CASE_LIB")/masking/lib.sh"
new_repo
secret=$(token x7 20)
printf 'TZ=Europe/Rome\nPORT=80\nAPI_KEY=%s\n' "$secret" >.env
git config wsfs.mask .env
work_in updated
work_in merged
git config --unset wsfs.mask
absent Europe/Rome "$W/.env"
for name in updated merged; do sed -i 's/^TZ/export TZ/; s/=80/=81/' "$(wsfs path $name)/.env"; done
wanted=$(printf 'export TZ=Europe/Rome\nPORT=81\nAPI_KEY=%s' "$secret")

cp .env "$T/before"
exits 0 wsfs merge merged
same "$wanted" "$(<.env)" "the merged file"
cp "$T/before" .env
exits 0 wsfs update updated
absent "$secret" "$(wsfs path updated)"
exits 0 wsfs merge updated
same "$wanted" "$(<.env)" "the file, merged after an update"

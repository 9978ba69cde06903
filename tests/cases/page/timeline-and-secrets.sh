#!/bin/bash
# The timeline shows each turn and step, and goes back to any of them. The secrets' screen gives
# settings that work, and no screen gives a value.
# timeout: 300
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
SECRET=$(token "" 30)
export SECRET
printf 'TZ=UTC\nAPI_TOKEN=%s\n' "$SECRET" >.env
echo "$SECRET" >.vault_pass
echo 'password: winter2024' >config.yml
git add config.yml && git commit -qm config
wsfs run a -- sh -c "wsfs mark --turn 'Write two notes'
	wsfs mark 'Write first'; echo first >first.txt
	wsfs mark 'Write second'; echo second >second.txt; wsfs mark --end
	curl -s http://refused.example/ >/dev/null"
browse

#!/bin/bash
# However a link in the repository reaches a workspace, the daemon does not follow it there.
source "$CASE_LIB"
new_repo
A=$(wsfs fork a)
mkdir "$A/conf" direct relative chained through onward
echo "API_KEY=$(token '' 24)" | tee "$A/conf/values" >"$A/conf/config"
echo "API_KEY=$(token '' 24)" >"$T/outside"
ln -s "$T/outside" "$A/out"
ln -s "$A/conf/values" "$T/hop"
ln -s "$A" "$T/alias"
ln -s "$A/conf/values" direct/.env
ln -sr "$A/conf/values" relative/.env
ln -s "$T/hop" chained/.env
ln -s "$T/alias/conf/values" through/.env
ln -s "$T/alias/out" onward/.env
ln -s "$T/alias/conf" .aws

B=$(wsfs fork b)
wsfs secrets b --json >"$T/report" || true
for dir in direct relative chained through onward; do
	same "it leads into a workspace" \
		"$(jq -r --arg path "$dir/.env" '.files[] | select(.path == $path) | .reason' "$T/report")" "$dir"
	same "" "$(ls -A "$B/$dir")" "what is left in $dir"
done
same "" "$(jq '.files[] | select(.path | startswith(".aws"))' "$T/report")" "findings beyond a link"

printf '[wsfs]\n\thide = README\n' >"$A/conf/settings"
ln -s "$T/alias/conf/settings" .wsfsconfig
exits 2 wsfs fork c

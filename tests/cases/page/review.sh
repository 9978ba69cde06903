#!/bin/bash
# In the page a person reads each hunk with its command, decides, approves a held file, merges the
# instant that was shown, and takes that back.
# timeout: 300
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
seq 1 60 | sed 's/.*/const value& = "old &";/' >src/code.js
seq 100 130 >moved.txt
echo '{"lockfileVersion": 3}' >package-lock.json
echo true >tool.sh
printf '\0old' >data.bin
picture() { echo "<svg xmlns='http://www.w3.org/2000/svg' width='$1' height='20'/>" >logo.svg; }
picture 30
commit more
cd "$(wsfs fork a)"
wsfs run a -- sh -c "wsfs mark --turn 'Renew the values'; wsfs mark 'Edit code.js'
	sed -i '5s/old/new/; 8s/old/new/; 40s/old/new/' src/code.js; wsfs mark --end"
mv moved.txt src/moved.txt
chmod +x tool.sh
picture 40
printf '\0newer' >data.bin
echo '{"lockfileVersion": 4}' >package-lock.json
echo 'export RUNS=unasked' >.envrc
echo agent >README
cd "$REPO"
echo person >README
browse

#!/bin/bash
# A request ends the step of the process that makes it: not another's, nor an install's.
source "${CASE_LIB%/*}/sandbox/lib.sh"
new_repo
start model
allow "$ADDRESS"
cat >work.py <<'PY'
import subprocess, sys, urllib.request
open("1", "w").close()
subprocess.run(["curl", "-s", "-o", "/dev/null", sys.argv[1]], check=True)
open("2", "w").close()
urllib.request.urlopen(sys.argv[1]).read()
open("3", "w").close()
PY
paths() {
	wsfs run "$1" --env no_proxy= "${@:2}" -- sh -c "curl -s -o /dev/null $ADDRESS; python3 work.py http://$ADDRESS/"
	wsfs log "$1" --json | jq -c 'map(.paths | select(. != []))'
}
same '[["1","2"],["3"]]' "$(paths a)" "the steps"
same '[["1","2","3"]]' "$(paths b --registry cargo)" "the steps, with a registry"

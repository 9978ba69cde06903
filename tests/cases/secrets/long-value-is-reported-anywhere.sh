#!/bin/bash
# A copy of a long value is reported, with its line, wherever in a large file it stands.
source "$CASE_LIB"
new_repo
value=$(head -c 15000 /dev/urandom | base64 -w0 | tr -dc A-Za-z0-9)
echo "SIGNING_KEY=$value" >.env
# Lines of 8 bytes, up to 14,000 bytes short of 1 MiB and of 6 MiB.
for lines in 129322 784682; do
	{ seq -f '%06g.' "$lines"; printf %s "$value" | base64; seq 10000; } >"dump-$lines.txt"
done
wsfs secrets --all --json >"$T/report" || true
for lines in 129322 784682; do
	same $((lines + 1)) "$(jq --arg path "dump-$lines.txt" '.. | objects |
		select(.path == $path and .kind == "value from a credential file") | .line' "$T/report")" \
		"the line of the copy after $lines lines"
done

#!/bin/bash
# PostgreSQL under pgbench notices no kill and no restart. SCALE=10 gives 50 and 10 of them.
# PostgreSQL refuses to run as root, and only the user who mounted a workspace can enter it.
[ "$EUID" != 0 ] || exec "$(dirname "$CASE_LIB")/../../scripts/as-user" \
	env CASE_LIB=tests/cases/lib.sh bash tests/cases/survive/pgbench-through-kills.sh
source "${CASE_LIB%/*}/survive/lib.sh"
PATH=$(printf '%s:' /usr/lib/postgresql/*/bin)$PATH
need initdb pgbench pg_amcheck
new_repo
W=$(wsfs fork a)
export PGHOST=$T PGDATABASE=postgres
start() { pg_ctl -s -w -t 120 -D "$W/build/db" -l "$T/log" -o "-k $T -h ''" start; }
initdb -D "$W/build/db" --data-checksums --no-sync -A trust >/dev/null
start
pgbench -q -i 2>/dev/null
(while [ ! -e "$T/enough" ]; do pgbench -n -c 4 -t 25 && psql -qc checkpoint || exit; done) >"$T/load" 2>&1 &
upset $! $((5 * ${SCALE:-1})) "${SCALE:-1}"
touch "$T/enough"
wait $! || fail "pgbench says: $(tail "$T/load")"
! grep -E 'ERROR|FATAL|PANIC|WARNING' "$T/log" "$T/load" || fail "PostgreSQL complains"
done=$(awk '/transactions actually processed/ { sum += $NF } END { print sum }' "$T/load")
[ "$done" -gt 10 ] || fail "pgbench made only $done transactions"

pg_ctl -s -D "$W/build/db" -m immediate stop
wsfs stop
wsfs path a >/dev/null
start
pg_amcheck --install-missing --heapallindexed postgres
IFS='|' read -r accounts history count < <(psql -Atc '
	select (select sum(abalance) from pgbench_accounts), sum(delta), count(*) from pgbench_history')
same "$history $done" "$accounts $count" "the balance and the transactions"
pg_ctl -s -D "$W/build/db" -m immediate stop
echo "$done transactions"

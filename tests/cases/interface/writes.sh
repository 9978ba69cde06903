# The columns of the SQL view `writes`, their order and types, and the names of the operations.
source "${CASE_LIB%/*}/interface/lib.sh"
need sqlite3
new_repo
W=$(wsfs fork a)
(
	cd "$W"
	cp README new
	echo more >>README
	chmod +x src/a.txt
	mkdir dir
	ln -s new soft
	ln new hard
	mkfifo fifo
	mv hard moved
	rm moved
	rmdir dir
	python3 -c 'import ctypes; exit(ctypes.CDLL(None).renameat2(-100, b"new", -100, b"README", 2))'
)
jq -nc '{jsonrpc: "2.0", id: 1, method: "tools/call",
	params: {name: "read_file", arguments: {path: ("README", "missing")}}}' |
	wsfs mcp --workspace a >/dev/null
wsfs stop

sql() { sqlite3 "${@:2}" .git/wsfs/journal.db "$1"; }
sql "SELECT 'writes: column ' || (cid + 1) || ' is ' || name FROM pragma_table_info('writes')" \
	>>"$T/facts"
sql "SELECT * FROM writes WHERE op NOT IN ('rename', 'link', 'exchange')" -json | shape "writes"
sql "SELECT * FROM writes WHERE op IN ('rename', 'link', 'exchange')" -json |
	shape "writes with a source"
compare

#!/bin/bash
# However fast a database syncs, the journal's log does not outgrow the room that it has.
source "$CASE_LIB"
new_repo
longest=$(python3 - "$(wsfs fork a)/database" .git/wsfs/journal.db-wal <<-'END'
	import os, sys
	fd, longest = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT), 0
	for index in range(600):
	    os.pwrite(fd, os.urandom(48 << 10), index % 7 << 16)
	    os.fsync(fd)
	    longest = max(longest, os.stat(sys.argv[2]).st_size)
	print(longest >> 10)
END
)
[ "$longest" -lt 4600 ] || fail "the log reached $longest KiB"

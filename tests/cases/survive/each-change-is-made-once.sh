#!/bin/bash
# The daemon dies just before the answer to each kind of request, and just after. The call succeeds
# or fails as it would have, and its change is made once.
source "${CASE_LIB%/*}/survive/lib.sh"
need python3 cc
new_repo
W=$(mortal wsfs fork a)
cat >"$T/work.py" <<'PY'
import errno, mmap, os, sys
os.mkdir(sys.argv[1])
os.chdir(sys.argv[1])
log = os.open("log", os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o644)
os.write(log, b"one\n")
os.write(log, b"two\n")
os.mkdir("d")
try:
    os.link("log", "d/hard")
    os.rmdir("d")
except OSError as error:
    assert error.errno == errno.ENOTEMPTY, error
os.symlink("log", "soft")
os.rename("soft", "d/soft")
gone = os.open("gone", os.O_RDWR | os.O_CREAT, 0o600)
os.unlink("gone")
os.posix_fallocate(gone, 0, 5000)
with mmap.mmap(gone, 5000) as mapped:
    mapped[4096:4100] = b"page"
os.ftruncate(gone, 4099)
os.fsync(gone)
os.posix_fadvise(gone, 0, 0, os.POSIX_FADV_DONTNEED)
assert os.pread(gone, 10, 4095) == b"\0pag"
os.chmod("log", 0o640)
os.mkdir("e")
os.rmdir("e")
assert sorted(os.listdir("d")) == ["hard", "soft"]
PY
# Only every second request meets "after", so that comes twice, one request apart.
for run in before-1 after-1 after-2; do
	touch "$T/${run%-*}"
	[ $run != after-2 ] || stat -f "$W" >/dev/null
	python3 "$T/work.py" "$W/$run"
	rm "$T/${run%-*}"
done
logged 40 "has died" || fail "the daemon seldom died"
logged 15 "with 1 request" || fail "it seldom died in a request"
wsfs stop
python3 "$T/work.py" "$T/plain"
describe() { (cd "$1" && find . ! -type d -printf '%p %m %n %s %l\n' | sort && cat log); }
for run in before-1 after-1 after-2; do
	same "$(describe "$T/plain")" "$(describe "$(wsfs path a)/$run")" "the files of $run"
done
same "3 3 3 3" "$(sqlite3 -readonly .git/wsfs/journal.db "SELECT count(*) FROM writes
	WHERE op IN ('link', 'rename', 'rmdir', 'symlink') GROUP BY op" | xargs)" "the rows"
exits 0 wsfs fsck

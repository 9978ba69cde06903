#!/bin/bash
# A parallel build goes on through kills and restarts, and makes what a plain directory's does.
# With LINUX_SOURCE, an archive of Linux, it builds that, through 50 kills and 10 restarts.
source "${CASE_LIB%/*}/survive/lib.sh"
need make cc
new_repo
if [ "${LINUX_SOURCE:-}" ]; then
	tar -xf "$LINUX_SOURCE" --strip-components=1
	echo '*.o' >.gitignore
	export KBUILD_BUILD_TIMESTAMP=@0 KBUILD_BUILD_VERSION=1
	build() { make -s tinyconfig >/dev/null && make -s -j4 vmlinux && cp vmlinux program; }
	upsets=(50 10)
	export PAUSE=0.3
else
	for n in {1..40}; do echo "int part$n(void) { return $n; }" >"src/$n.c"; done
	echo 'int main(void) { return 0; }' >src/main.c
	# shellcheck disable=SC2016 # make's variables
	printf 'program: $(patsubst %%.c,%%.o,$(sort $(wildcard src/*.c)))\n\t$(CC) -o $@ $^\n' >Makefile
	build() { while make -sB -j4; do [ ! -e "$T/enough" ] || return 0; done; return 1; }
	upsets=(6 2)
fi
git -c core.compression=0 add -Af && git commit -qm sources
W=$(wsfs fork a)
(cd "$W" && build) >"$T/said" 2>&1 &
upset $! "${upsets[@]}"
touch "$T/enough"
wait $! || fail "the build says: $(tail "$T/said")"
! grep -iE 'error|not connected' "$T/said" || fail "the build complains"
wsfs stop
build
cmp program "$(wsfs path a)/program"
exits 0 wsfs fsck

#!/bin/bash
# A file that another workspace has written takes no disk again, although an unpacker writes it in
# pieces that the kernel cuts further.
source "$CASE_LIB"
new_repo
unpack() {
	python3 - "$(wsfs fork "$1")" <<-'END'
		import random, sys
		chance = random.Random(1)
		for index in range(300):
		    with open(f"{sys.argv[1]}/file{index}", "wb", buffering=0) as file:
		        for size in 1000, 3000:
		            file.write(chance.randbytes(size))
	END
	wsfs snapshot "$1" >/dev/null
	du -sbc .git/wsfs/segments/* | tail -n1 | cut -f1
}
first=$(unpack a)
both=$(unpack b)
[ "$both" -lt $((first * 11 / 10)) ] || fail "one copy takes $first bytes, and two take $both"
diff -r -x .git "$(wsfs path a)" "$(wsfs path b)"

#!/bin/sh
# usage: embed.sh NAME FILE
# Prints assembly that puts the file between the symbols NAME and NAME_end. The checksum makes the
# text change when the file does, so that it is assembled again.
set -eu
cat <<END
/* $(cksum <"$2") */
.section .note.GNU-stack,"",%progbits
.section .rodata
.globl $1, $1_end
$1:
.incbin "$2"
$1_end:
END

#!/bin/bash
# Of calls that are open at once, each gets its own writes: by its process, command or file.
source "${CASE_LIB%/*}/steps/lib.sh"
new_repo
in_both "$HOOK"'
	meet=$(mktemp -u); mkfifo $meet
	(wsfs mark Left; touch l1; echo >$meet; read -r _ <$meet; touch l2) &
	(read -r _ <$meet; wsfs mark Right; touch r1; echo >$meet; touch r2) &
	wait
	hook PreToolUse 1 Bash "{\"command\": \"echo \\\"1\\\" >x; cp x y\"}"
	hook PreToolUse 2 Edit "{\"file_path\": \"$PWD/README\"}"
	hook PreToolUse 3 Write "{\"file_path\": \"src/new.txt\"}"
	hook PreToolUse 4 Bash "{\"command\": \"touch z\"}"
	hook PreToolUse 5 Read "{\"file_path\": \"README\"}"
	sh -c "echo \"1\" >x; cp x y"
	echo more >>README
	echo new >src/new.txt
	echo again >>README
	sh -c "touch z"
	hook PostToolUse 4; hook PostToolUse 3; hook PostToolUseFailure 1
	touch last; hook Stop ""; touch after'
has_steps 'Left=l1,l2
Right=r1,r2
Bash: echo "1" >x; cp x y=x,y
Edit README=README,last
Write src/new.txt=src/new.txt
Bash: touch z=z
touch after=after'

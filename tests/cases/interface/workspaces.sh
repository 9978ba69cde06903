# Statuses and JSON of fork, path, snapshot, diff, log, list, rm and hook.
source "${CASE_LIB%/*}/interface/lib.sh"
new_repo
echo old | tee gone >becomes-link
commit more
echo "KEY=$(token '' 24)" >.env
both "list with no workspace" list

json "fork" fork a
status "path, as text" path a
W=$(wsfs path a --json | jq -r .path)
prints "path, as text" "the path" "$W"
json "path" path a
status "fork --at, as text" fork placed --at "$T/placed"
prints "fork --at, as text" "the path" "$T/placed"
json "fork --count" fork many -n 2
json "fork --count 1" fork one -n 1 --rev HEAD
json "fork --from --read-only" fork frozen --from a@base --read-only
json "fork --writable" fork limited --writable src
status "fork of a name in use" fork a
status "fork of a bad name" fork a/b
for command in path snapshot diff log rm; do
	status "$command of an unknown workspace" "$command" missing
done

both "diff --exit-code without changes" diff a --exit-code
status "diff --quiet without changes" diff a --quiet
(
	cd "$W"
	mv src/a.txt src/b.txt
	echo more >>README
	rm gone
	ln -sf README becomes-link
	printf '\0\1' >binary
	echo PORT=1 >>.env
	sh -c 'touch scratch; rm scratch; git branch side'
)
json "snapshot" snapshot a
status "snapshot, as text" snapshot a label
prints "snapshot, as text" "NAME@LABEL" a@label
status "snapshot with a label in use" snapshot a label
both "diff" diff a
json "diff --all" diff a@base a@label --all -- .env
json "diff --stat" diff a --stat -- README
json "diff --name-status" diff a --name-status -- README
both "diff --exit-code with changes" diff a --exit-code -- README
status "diff --quiet with changes" diff a --quiet
for when in always never auto; do status "diff --color=$when" diff a --color=$when; done
status "diff --name-status, as text" diff a --name-status -- README
prints "diff --name-status, as text" "a letter, a tab and the path" $'M\tREADME'
status "diff --numstat, as text" diff a --numstat -- README
prints "diff --numstat, as text" "added, removed and the path" $'1\t0\tREADME'
truncate -s 257M "$(wsfs path one-1)/large"
json "diff of a file too large for a patch" diff one-1

both "log" log a
json "log --patch" log a --patch -- README
json "log --stat" log a --stat -- binary
! touch "$(wsfs path limited)/outside" 2>/dev/null || fail "--writable lets a write through"
json "log of a refused write" log limited

wsfs rm --force one-1
echo other >>"$(wsfs path many-1)/README"
both "list" list
status "list --names" list --names
holds "list --names" "prints a name to a line" grep -x many-1 "$T/stdout"

both "rm of unmerged work" rm a
exec {held}<"$T/placed/README"
both "rm of a workspace in use" rm placed
exec {held}<&-
json "rm" rm many-2
json "rm --force" rm --force many-1
json "rm --merged" rm --merged a frozen

json "hook create" hook create <<<'{"hook_event_name": "WorktreeCreate", "name": "hooked"}'
status "hook create, as text" hook create < <(jq -n '{name: "hooked", cwd: env.PWD}')
H=$(wsfs path hooked)
prints "hook create, as text" "the path" "$H"
leave() { jq -n --arg path "$1" '{hook_event_name: "WorktreeRemove", worktree_path: $path}'; }
json "hook remove of unmerged work" hook remove < <(leave "$W")
json "hook remove" hook remove < <(leave "$H")
json "hook remove of what is gone" hook remove < <(leave "$T/gone")
status "hook remove of another directory" hook remove < <(leave "$HOME")
status "hook with bad input" hook create <<<'{}'
compare

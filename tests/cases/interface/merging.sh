# Statuses and JSON of merge, review, update, undo and restore.
source "${CASE_LIB%/*}/interface/lib.sh"
new_repo
echo old | tee gone >becomes-link
commit more
KEY=$(token '' 24)
echo "KEY=$KEY" >.env
for command in merge review update undo; do
	status "$command of an unknown workspace" "$command" missing
done
status "merge --revert before any merge" merge --revert

W=$(wsfs fork a)
wsfs fork target >/dev/null
both "merge of nothing" merge a
(
	cd "$W"
	cp README new
	sed -i 1s/.*/first/ src/a.txt
	rm gone
	ln -sf README becomes-link
	mkdir empty
)
both "merge --dry-run" merge a --dry-run
json "merge --into" merge a --into target -- new
both "merge --check that fails" merge a --check 'exit 3' -- new
json "merge --check that passes" merge a --check true -- new
json "merge --patch" merge a --patch - < <(wsfs diff a -- gone)
json "merge" merge a
json "merge --revert" merge --revert
status "merge, as text" merge a -- src
prints "merge, as text" "a letter, a tab and the path" $'M\tsrc/a.txt'

W=$(wsfs fork held)
echo '[wsfs]' >"$W/.wsfsconfig"
both "merge of a held file" merge held
json "merge --allow" merge held --allow .wsfsconfig
cp "$W/.env" "$W/copy"
json "merge of a placeholder" merge held --dry-run
rm "$W/copy"
echo 'OPEN="' >>"$W/.env"
both "merge that is refused" merge held

W=$(wsfs fork r)
echo 1 | tee "$W/one" "$W/two" >"$W/three"
status "review whose input ends" review r
json "review" review r <<<$'y\nn\nq'

W=$(wsfs fork c)
echo mine >>src/a.txt
both "update --dry-run" update c --dry-run
json "update" update c
echo ours >README
sed -i s/hello/theirs/ "$W/README"
both "merge with a conflict" merge c
json "review with a conflict" review c <<<$'y\nn'
both "update with a conflict" update c
wsfs fork d --from c >/dev/null
json "update --markers" update d --markers
json "merge --markers" merge c --markers
echo later >README
both "merge --revert with a conflict" merge --revert

W=$(wsfs fork u)
status "undo of nothing" undo u
sed -i 5s/.*/five/ "$W/src/a.txt"
sed -i 5s/.*/FIVE/ "$W/src/a.txt"
both "undo with a conflict" undo u 1
both "undo --dry-run" undo u --dry-run
json "undo" undo u
status "undo of an unknown step" undo u 99
both "restore --dry-run" restore u@base --dry-run
json "restore" restore u@2 -- src
json "undo --markers" undo u 1 --markers
status "restore of an unknown point" restore u@missing

for name in target d u; do wsfs log $name --json; done | jq -s 'add | map({kind})' |
	shape "log of steps that wsfs made"
compare

#!/bin/bash
# Whatever a mark says, a merge still knows that git discarded the user's uncommitted work.
source "${CASE_LIB%/*}/steps/lib.sh"
new_repo
echo mine >notes.txt
echo edited >>README
in_both 'wsfs mark "Edit nothing"; echo new >new; git clean -qf notes.txt; git checkout -q README'
(cd "$(wsfs fork plain)" && echo new >new && git clean -qf notes.txt && git checkout -q README)
verdict() { wsfs merge "$1" --dry-run --json | jq -c '[.findings[] | [.kind, .path]] | sort' || true; }
[[ $(verdict plain) = *held*README* ]] || fail "nothing is held without a mark: $(verdict plain)"
same "$(verdict plain) $(verdict plain)" "$(verdict a) $(verdict b)" "the findings"

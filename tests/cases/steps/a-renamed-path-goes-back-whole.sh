#!/bin/bash
# Undoing a step at one end of a rename puts the file back at the other.
source "$CASE_LIB"
new_repo
echo b >src/b.txt
commit more
cd "$(wsfs fork a)"
echo work >>README
git mv README README.md
exits 0 wsfs undo a -- README.md
same "hello work" "$(xargs <README)" "the file"
mv src lib
exits 0 wsfs undo a -- lib/a.txt
same "lib/b.txt src/a.txt" "$(echo lib/* src/*)" "the files of a renamed directory"
python3 -c 'import os; os.rename("README", "one"); os.rename("one", "two"); open("other", "w")'
exits 0 wsfs undo a -- README
same "README lib other src" "$(echo *)" "the files after two renames"

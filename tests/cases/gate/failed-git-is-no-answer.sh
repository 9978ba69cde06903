#!/bin/bash
# A git that dies has not said that an object is missing: the command stops, and names git.
source "$CASE_LIB"
need git-lfs
git lfs install --skip-repo >/dev/null
new_repo
git lfs track '*.bin' >/dev/null
seq 1 40 >notes
commit more
sed -i '20s/.*/mine/' notes
mkdir "$T/bin"
cat >"$T/bin/git" <<SCRIPT
#!/bin/sh
case " \$* " in *" \$DIES "*) echo "fatal: out of order" >&2; exit 128 ;; esac
exec "$(command -v git)" "\$@"
SCRIPT
chmod +x "$T/bin/git"
dying() { DIES=$1 PATH=$T/bin:$PATH wsfs "${@:2}"; }
named() { grep -q 'out of order' "$T/out" || fail "git's words are not given: $(cat "$T/out")"; }

W=$(wsfs fork a)
echo large >"$W/data.bin"
(cd "$W" && git add data.bin && git commit -qm data)
exits 2 dying cat-file merge a --branch out
named
exits 1 git rev-parse -q --verify out

W=$(wsfs fork b)
sed -i '20s/.*/20/' "$W/notes"
for command in cat-file diff-index; do
	exits 2 dying "$command" merge b
	named
done
same mine "$(sed -n 20p notes)" "the user's line"

# Nor does one that fails without a word say that there are no commits to judge.
sed -i 's/echo "fatal[^;]*; exit 128/exit 1/' "$T/bin/git"
W=$(wsfs fork c)
echo run >"$W/.envrc"
(cd "$W" && git add -f .envrc && git commit -qm shell)
for command in --topo-order diff-tree; do
	exits 2 dying "$command" merge c --branch out
	exits 1 git rev-parse -q --verify out
done

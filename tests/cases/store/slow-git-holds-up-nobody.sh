# While the daemon waits for git on behalf of one command, others can use the same workspace.
source "$CASE_LIB"
new_repo
git worktree add -q "$T/linked"
mkdir "$T/bin"
mkfifo "$T/go-on"
cat >"$T/bin/git" <<SCRIPT
#!/bin/sh
case "\$*" in *--show-toplevel*) rm "$T/stall" 2>/dev/null && read -r _ <"$T/go-on" ;; esac
exec "$(command -v git)" "\$@"
SCRIPT
chmod +x "$T/bin/git"
# Only the daemon gets that git. It asks it whose working tree the linked one is.
W=$(PATH=$T/bin:$PATH wsfs -C "$T/linked" fork a)
echo work >"$W/new"
touch "$T/stall"
wsfs list >/dev/null &
while [ -e "$T/stall" ]; do sleep 0.05; done
status=0
timeout 30 wsfs -C "$T/linked" diff a >"$T/patch" || status=$?
echo >"$T/go-on"
wait $!
same 0 "$status" "the status of diff"
grep -q '^+work' "$T/patch" || fail "the patch lacks the work"

#!/bin/bash
# $HOME has the user's path and the workspace's own contents, also those from release 0.1.
source "${CASE_LIB%/*}/home/lib.sh"
new_repo
mkdir -p "$HOME/.local/bin" "$HOME/.npm/_cacache"
echo tool >"$HOME/.local/bin/tool"
echo theirs >"$HOME/.npm/_cacache/theirs"
echo private >"$HOME/diary"
wsfs run a -- true
# That release had the home elsewhere, with a link to each toolchain, and a cache of its own.
private=$(echo .git/wsfs/private/*)
rm -r "${private:?}"/{home,caches,points}
mkdir -p "$private/home/.local" "$private/home/.npm/_cacache"
ln -s "$HOME/.local/bin" "$private/home/.local/bin"
echo notes >"$private/home/notes"
echo mine >"$private/home/.npm/_cacache/mine"
exits 0 wsfs run a -- sh -c 'echo "$HOME"; getent passwd "$(id -u)" | cut -d: -f6; cd
	cat notes /run/wsfs/home/notes .local/bin/tool .npm/_cacache/*; test ! -e diary'
same "$HOME $HOME notes notes tool mine theirs" "$(paste -sd ' ' "$T/out")" "the home"
same "$HOME/.local/bin/tool" "$(chmod +x "$HOME/.local/bin/tool" && PATH=$HOME/.local/bin:$PATH wsfs run a -- bash -lc 'command -v tool')" \
	"a toolchain, in a login shell"
wsfs run a -- sh -c 'echo more >~/more'
[ ! -e "$HOME/more" ] || fail "a write reached the user's home"
exits 0 wsfs run b -- sh -c 'cd; test ! -e more -a ! -e .npm/_cacache/mine'

# A repository in the home is at its path there.
git clone -q . "$HOME/code/app"
use_repo "$HOME/code/app"
same "hello app" "$(wsfs run a -- sh -c 'echo $(cat ~/code/app/README) $(ls ~/code)')" "a repository in the home"

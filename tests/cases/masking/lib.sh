# shellcheck shell=bash
# What the cases about tracked files with a key in them share.
source "$(dirname "$CASE_LIB")/history/lib.sh"

# client_repo: a repository whose src/client.js has $key on its fifth line.
client_repo() {
	new_repo
	key=$(token sk-proj- 48)
	seq 20 | sed "s/^/let line/; 5s/.*/const client = connect('$key');/" >src/client.js
	commit client
}
# edit_client NUMBER TEXT: in the current directory.
edit_client() { sed -i "$1s/.*/$2/" src/client.js; }
is_clean() { same "" "$(inside git status --porcelain)" "the workspace's status $1"; }

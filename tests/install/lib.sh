# shellcheck shell=bash
# What the tests of installing share. They run as root, and test what is committed.
. "$CASE_LIB"
TOP=$(realpath "$(dirname "$CASE_LIB")/../..")
git config --global safe.directory '*'

clone() { git clone -q "file://$TOP" "$1"; }

# check_installed PREFIX: the manual and the completions are there, and an ordinary user can do the
# main job with that program and no other.
check_installed() {
	local file
	for file in bash-completion/completions/wsfs fish/vendor_completions.d/wsfs.fish; do
		[ -s "$1/share/$file" ] || fail "$1/share/$file is not installed"
	done
	compgen -G "$1/share/zsh/*/_wsfs" >/dev/null || fail "zsh's completion is not installed"
	PATH=$1/bin:/usr/bin:/bin "$TOP/tests/cases/run" --user "$TOP/tests/install/main-job.bash"
}

# check_page PROGRAM: it carries the page.
check_page() (
	git init -q "$T/for-the-page"
	"$1" -C "$T/for-the-page" ui --no-open >"$T/url" &
	server=$!
	trap 'kill "$server"' EXIT
	until [ -s "$T/url" ]; do
		kill -0 "$server" || fail "wsfs ui has ended"
		sleep 0.05
	done
	grep -q "Accept the rest" <(curl -s --noproxy '*' "$(sed 's/#.*//' "$T/url")main.js") || fail "the page is missing"
)

# shellcheck shell=bash
# What the scripts share. Sourcing it changes to the top of the checkout.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

die() { echo "${0##*/}: $*" >&2; exit 2; }

# Prints the comment at the top of the calling script.
usage() { sed -n '/^# shellcheck /q; 2,/^[^#]/s/^# \?//p' "scripts/${0##*/}"; }

as_root() {
	if [ "$EUID" = 0 ]; then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "this needs root, and there is no sudo; as root, run: $*"
	fi
}

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

# missing_packages LIST...: prints the lines of which no choice is installed, or provided by
# something installed.
missing_packages() {
	local present choices
	present=$(dpkg-query -W -f '${db:Status-Status} ${Package},${Provides}\n' |
		sed -n 's/^installed //p' | tr , '\n' | awk '{ print $1 }')
	sed 's/#.*//' "$@" | tr '|' ' ' | sort -u | while read -ra choices; do
		[ ${#choices[@]} = 0 ] || grep -qxFf <(printf '%s\n' "${choices[@]}") <<<"$present" ||
			echo "${choices[*]}"
	done
}

# install_packages LIST...: each has a Debian package on a line, or choices as "best | other".
install_packages() {
	local missing choices choice wanted=()
	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian or Ubuntu: install the equivalents of $* yourself." >&2
		return
	fi
	missing=$(missing_packages "$@")
	[ "$missing" ] || return 0
	apt_get update || echo "Going on with the package lists that could be read." >&2
	while read -ra choices; do
		for choice in "${choices[@]}"; do
			[[ $(LC_ALL=C apt-cache policy "$choice") != *Candidate:\ [0-9]* ]] || break
		done
		wanted+=("$choice")
	done <<<"$missing"
	echo "Installing ${wanted[*]}" >&2
	apt_get install -y --no-install-recommends "${wanted[@]}" >/dev/null
}

# configure DIR [MESON_OPTION...]
configure() {
	local log again=()
	[ ! -e "$1/build.ninja" ] || again=(--reconfigure)
	log=$(meson setup "${again[@]}" "$@" 2>&1) || { echo "$log" >&2; return 1; }
}

# The build that users get, in build-release/.
build_release() {
	configure build-release --buildtype=debugoptimized && ninja -C build-release >&2
}

# Other gits, systems and kernels are kept here between runs. Ordinary users and sandboxes see /opt.
platforms=${PLATFORMS_DIR:-/opt/wsfs-platforms}

# exclusively NAME COMMAND...: runs a command that changes $platforms/NAME, while no other does.
exclusively() {
	install -d "$platforms" || die "cannot make $platforms; run as root, or set PLATFORMS_DIR"
	(
		flock 9
		"${@:2}" 9>&-
	) 9>"$platforms/$1.lock"
}

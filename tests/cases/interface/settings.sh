# The name of every setting, and a value that it takes.
source "${CASE_LIB%/*}/interface/lib.sh"
new_repo
wsfs fork a >/dev/null

# try_with SETTING VALUE COMMAND...: whether wsfs succeeds with that setting, and does not name it.
try_with() {
	local clean=0
	cp .git/config "$T/config"
	git config "$1" "$2"
	wsfs "${@:3}" >"$T/out" 2>&1 </dev/null && ! grep -qiF "$1" "$T/out" || clean=1
	cp "$T/config" .git/config
	return $clean
}

# wsfs passes over a key that it does not know here, so an objection shows that it reads this one.
forks=0
while read -r name good bad; do
	holds "wsfs.$name" "takes $good" try_with "wsfs.$name" "$good" fork "f$((++forks))"
	try_with "wsfs.$name" "$bad" fork "f$((++forks))" || true
	holds "wsfs.$name" "is read" grep -iF "wsfs.$name" "$T/out"
done <<'END'
hide *.db [open
mask *.conf [open
reveal .env.test [open
maskKey CUSTOMER *.yml:
revealKey *.yml:password *.yml:
scanLimit 64m nonsense
captureLimit 4g nonsense
history 5 nonsense
fsmonitor true nonsense
watch false nonsense
quota 512m nonsense
keep 2w nonsense
keepIgnored 100k nonsense
END

echo new >"$(wsfs path a)/held.txt"
holds wsfs.hold "takes *.db" try_with wsfs.hold '*.db' merge a --dry-run
try_with wsfs.hold '[open' merge a --dry-run || true
holds wsfs.hold "is read" grep -F wsfs.hold "$T/out"

# In these sections it objects to a key that it does not know, so taking one shows that it does.
API_KEY=$(token key_ 32)
export API_KEY
echo "API_KEY=$API_KEY" >.env
git config wsfs.credential.NAME.host localhost:1
git config wsfs.credential.NAME.env API_KEY
git config wsfs.agent.PROFILE.command true
run=(run a --agent PROFILE)
for section in sandbox net credential.NAME agent.PROFILE; do
	! try_with "wsfs.$section.noSuchKey" 1 "${run[@]}" ||
		fail "wsfs.$section takes any key, so this case needs another way to see which it reads"
done
while read -r name good; do
	holds "wsfs.$name" "takes $good" try_with "wsfs.$name" "$good" "${run[@]}"
	# basePath and ttl need these.
	[[ $name != credential.NAME.@(baseUrlEnv|command) ]] || git config "wsfs.$name" "$good"
done <<'END'
sandbox.share /usr/share
sandbox.env NAME=value
sandbox.registry pip
net.allow GET,HEAD localhost:1/path/**
net.ask DELETE localhost:1
net.timeout 30s
net.askTimeout 2m
agent.PROFILE.command true word
agent.PROFILE.key API_KEY localhost:1 X-Api-Key
agent.PROFILE.allow localhost:1
agent.PROFILE.state .agent
agent.PROFILE.ca AGENT_CA
agent.PROFILE.env NAME=value
credential.NAME.host localhost:2
credential.NAME.env API_KEY
credential.NAME.file .env
credential.NAME.header X-Api-Key
credential.NAME.baseUrlEnv API_URL
credential.NAME.basePath /v1
credential.NAME.command printenv API_KEY
credential.NAME.ttl 1h
END

printf '[wsfs]\n\thide = hidden.txt\n\tmask = masked.env\n' >.wsfsconfig
echo "KEY=$(token '' 24)" | tee hidden.txt >masked.env
W=$(wsfs fork committed)
holds ".wsfsconfig" "has wsfs.hide" test ! -e "$W/hidden.txt"
holds ".wsfsconfig" "has wsfs.mask" test "$(<"$W/masked.env")" != "$(<masked.env)"
holds "WSFS_MOUNTS" "is where workspaces are mounted" test "${W#"$WSFS_MOUNTS"/}" != "$W"
compare

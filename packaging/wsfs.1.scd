wsfs(1)

# NAME

wsfs - copy-on-write workspaces of a git repository, for coding agents

# SYNOPSIS

*wsfs* [*-C* _DIR_] _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

*wsfs --version*

# DESCRIPTION

A _workspace_ is a private copy of a repository as it is on disk, with its
uncommitted, untracked and ignored files, mounted as an ordinary directory. It
has a .git of its own. Secrets are masked or hidden in it, every write is
journalled, and nothing reaches the repository until a person merges it. Later
changes to the repository do not show in a workspace until *wsfs update*.

*wsfs* finds the repository as *git*(1) does, also from inside a workspace.
There is nothing to set up: the first command starts the repository's daemon.
Mounts outlive its crashes and upgrades. Workspaces also outlive the machine's
uptime; *wsfs path* mounts one again.

A mount alone does not keep a program from reading other directories. *wsfs run*
does: in its sandbox the workspace stands at the repository's own path, the real
checkout and the home directory are out of reach, and a proxy is the only
network.

A workspace's _NAME_ is one path component that git accepts in a branch name,
without @. _NAME_@_POINT_ is a moment in its life: the number of a step in *wsfs
log*, the label of a snapshot, or *base*, which is what it is compared with. A
_step_ is the writes of one command or tool call, and a _turn_ the steps of one
prompt. Inside a workspace's mount, a command that
takes one workspace takes that one if _NAME_ is left out.

# OPTIONS

Every command takes these.

*-C*, *--directory* _DIR_
	Run as if started in _DIR_.

*--json*
	Print the result as JSON.

*-h*, *--help*
	Describe the command.

# COMMANDS

@COMMANDS@

# SETTINGS

Settings are *git-config*(1) keys. Sizes take k, m, g or t, and durations s, m,
h, d or w. A committed _.wsfsconfig_ has the same syntax, and can only hide,
mask and hold. What loosens counts only in your own configuration.

## Secrets

Each takes a *gitignore*(5) pattern, may repeat, comes before the default rules,
and applies to later forks.

*wsfs.hide*
	Files and directories that are absent from workspaces.

*wsfs.mask*
	Files whose values become placeholders.

*wsfs.reveal*
	Files that are served as they are.

*wsfs.maskKey*, *wsfs.revealKey*
	These take [_PATTERN_:]_KEY_ instead, where _KEY_ is a glob. They mask or
	reveal that value, in the files that match or in all.

*wsfs.scanLimit*
	A size: how much text a scan searches for tokens (128m). Configuration files
	are always searched.

## Forking

*wsfs.captureLimit*
	How much of the ignored files is copied into the store (4g). The largest
	trees beyond it, or beyond half of the free disk, are only borrowed: a file
	that then changes in the repository can no longer be read in the workspace.

*wsfs.history*
	How many commits deep a workspace's history is (all of it).

*wsfs.hooks*
	Whether new workspaces have the repository's git hooks, less their secrets
	(no). While it is unset, *fork* and *run* say that there are some.

*wsfs.notify*
	A shell command that is run on the host when a run begins to wait for a
	person, and when an agent or a detached run ends. It is given WSFS_NAME,
	WSFS_REPOSITORY, WSFS_STATE, WSFS_WAITS_FOR, WSFS_EXIT_STATUS and WSFS_TASK.

*wsfs.fsmonitor*
	Whether git in a workspace asks the mount what has changed (yes, from 1,000
	tracked files).

*wsfs.watch*
	Whether the daemon watches the working tree, so that a fork looks only at
	what has changed (yes, from 20,000 entries).

## Merging

*wsfs.hold*
	A *gitignore*(5) pattern for files that a merge takes only with *--allow*,
	beside those that hook runners, shells, editors, agents and package managers
	run unasked. It may repeat.

## The store

*wsfs.quota*
	How much a workspace may grow before writes fail with EDQUOT (no bound). It
	is read at each *fork*, *path* and *gc*. The private home and *try*'s output
	count too, and a run that fills the home past it is ended.

*wsfs.keep*
	For how long steps can be undone, and a removed workspace that had files
	which only its own rules ignore can be brought back (7d).

*wsfs.keepIgnored*
	How much of the old versions of ignored files each workspace keeps (1g, and
	at most an eighth of the free disk).

## The sandbox

These may repeat.

*wsfs.sandbox.share*
	Another file or directory to show, read-only.

*wsfs.sandbox.cache*
	Another directory to show, copy-on-write for each workspace.

*wsfs.sandbox.packageCaches*
	With _false_, the caches of npm, cargo and other package managers stay out.

*wsfs.sandbox.forward*
	Like *--forward*. A service that is not listening is left out.

*wsfs.sandbox.env*
	_NAME_ or _NAME_=_VALUE_ to pass in, like *--env*.

*wsfs.sandbox.registry*
	Like *--registry*: *npm* (also for pnpm and Yarn), *pip*, *uv*, *go*, *cargo*,
	*maven* or *gradle*. It allows downloads from the registries that your own
	settings for that program name, or else from its public ones. Logins stay
	outside.

*wsfs.agent.*_PROFILE_*.command*, *.key*, *.allow*, *.state*, *.ca*, *.env*
	A profile for *--agent*: its command; a key, as _VARIABLE HOST_ [_HEADER_]; a
	rule; its directory in the home; a variable that gets the path of the
	certificates; another variable.

*wsfs.agent.*_PROFILE_*.resume*, *.resumeBatch*
	The command with which *comments --send* resumes the last session, on a
	terminal and without one. The comments are its last argument.

*wsfs.agent.*_PROFILE_*.baseUrl*
	_VARIABLE HOST_: while the variable holds a URL, the profile's keys for _HOST_
	go there instead.

*wsfs.agent.*_PROFILE_*.copy*
	A file or directory of your home that is copied into the sandbox's, through
	the secret rules. Its last part may be a pattern. The values replace the
	profile's own list.

*wsfs.agent.*_PROFILE_*.login*
	Empty, so that the agent's subscription and stored keys are not used.

## The network

A rule is [_METHODS_] _HOST_[:_PORT_][/_PATH_]. The port is 443 by default.

*wsfs.net.allow*
	A rule for requests that go through. It may repeat.

*wsfs.net.ask*
	A rule for requests that wait for *wsfs approve*. It may repeat, and beats
	the former.

*wsfs.net.timeout*, *wsfs.net.askTimeout*
	For how long a request may stall (30s), and wait for an answer (2m).

*wsfs.credential.*_NAME_*.host*, *.env*
	The one host that may receive the value, and the variable that holds its
	placeholder in the sandbox. The host still needs a rule.

*wsfs.credential.*_NAME_*.command*, *.ttl*, *.file*
	Where the value comes from: a command, run again after that time; else a
	masked file; else the variable on the host.

*wsfs.credential.*_NAME_*.header*, *.baseUrlEnv*, *.basePath*
	A header besides Authorization that carries it; a variable for a plain-HTTP
	URL that leads to the host, and the path that this URL ends with.

## Other machines

_NAME_ is what *--on* is given, and may be a URL.

*wsfs.target.*_NAME_*.url*, *.command*
	*ssh://*[_USER_@]_HOST_[:_PORT_][/_DIRECTORY_] or *kube://*_CONTEXT_/_NAMESPACE_;
	or else a command that runs its arguments there, with stdin and stdout joined.

*wsfs.target.*_NAME_*.directory*
	Where each workspace gets its folder (_~/.local/state/wsfs/far_).

*wsfs.target.*_NAME_*.accountIsSandbox*
	Like *--account-is-sandbox*.

*wsfs.target.*_NAME_*.image*, *.template*, *.deadline*
	A pod's image; a strategic merge patch for its manifest; how long it may live
	(24h).

*wsfs.target.*_NAME_*.patience*
	How long to wait for a pod to start, or for a lost connection (5m).

# ENVIRONMENT

*WSFS_MOUNTS*
	Where workspaces are mounted (_$XDG_STATE_HOME/wsfs_, or else
	_~/.local/state/wsfs_).

*WSFS_IDLE*
	For how long a daemon that has nothing mounted stays (10m). It counts when
	the daemon starts.

*WSFS_CGROUP*
	With _keep_, a daemon stays in the control group of the command that starts
	it.

*NO_COLOR*, *GIT_PAGER*, *PAGER*
	As for git.

*WSFS_NAME*, *WSFS_INDEX*
	Set in the sandbox: the workspace, and under *wsfs try* the attempt's number.

# FILES

_.git/wsfs/_
	The store, in the common git directory. It holds the only copy of unmerged
	work. _log_ in it is the daemon's log, and the view *writes* of _journal.db_
	can be read with *sqlite3*(1).

# EXIT STATUS

*0*
	Done.

*1*
	The answer is no: a conflict, a file held for approval, unmerged work, or
	differences under *--exit-code*.

*2*
	An error.

*wsfs run* passes on its command's status, and exits 125 where it fails itself.
Results go to standard output; messages and progress go to standard error.

# EXAMPLES

Let an agent work in a sandbox, then go through what it did:

```
  wsfs run fix-login --agent claude -- claude
  wsfs log fix-login
  wsfs review fix-login
  wsfs rm fix-login
```

# SEE ALSO

*git*(1), *git-config*(1), *gitignore*(5), *bwrap*(1), *fusermount3*(1)

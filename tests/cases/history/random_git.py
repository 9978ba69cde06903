"""usage: random_git.py FOLDER SEED ROUNDS

Each round makes a repository and a workspace, and plays random git in both between updates, merges
and branches. Every line of every file is unique, so a line shows whose change went where.

1. A merge takes out no line unless the agent's own edit or commit did, and brings all its new ones.
2. Where real git, in a plain repository, merges or rebases cleanly, wsfs does, to the same tree.
3. A branch merges into what the workspace follows, and its diff from there is `wsfs diff`.
4. rm deletes the only copy of no tracked line, and an update leaves a merged workspace merged.
"""
import collections
import json
import os
import random
import re
import shutil
import subprocess
import sys

NAMES = ["a", "b", "src/c", "src/d", "src/deep/e", "lib/f"]
OUTPUTS = ["one.out", "two.out", "src/three.out"]  # what the ignore rules are about
LINE = re.compile(r"(?:user|agent) \d+")
MARKER = re.compile(r"^(<{7}|={7}|>{7}).*\n", re.M)
TALLY: collections.Counter[str] = collections.Counter()


def read_files(top):
    files = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for name in names:
            with open(os.path.join(folder, name)) as file:
                files[os.path.relpath(file.name, top)] = file.read()
    return files


def lines_of(files, who=""):
    return {line for text in files.values() for line in LINE.findall(text) if line.startswith(who)}


def copies_of(files):
    """A file that both sides renamed may be kept twice, and its lines with it."""
    return collections.Counter(LINE.findall("".join(files.values())))


def sources(files):
    return {path: text for path, text in files.items() if ".out" not in path}


def check_tree(files, expected):
    differing = set(sources(files).items()) ^ set((expected or {}).items())
    assert expected is None or not differing, f"the tree is not git's: {sorted(differing)}"


def outputs_differ(one, other):
    """The oracle has no ignored files, so it cannot judge a conflict between those."""
    return any(one.get(path) != other.get(path) for path in {*one, *other} if ".out" in path)


class Side:
    """One working tree, and the git that a person or an agent runs in it."""

    def __init__(self, game, who, top):
        self.game, self.rng, self.who, self.top = game, game.rng, who, top
        self.removed = set()  # by its own edits and commits

    def run(self, *args, statuses=(0,), env=None, **options):
        # Without a session of its own, every command of a round falls into one step.
        done = subprocess.run(args, capture_output=True, text=True, cwd=self.top, timeout=120,
                              env={**os.environ, "GIT_EDITOR": "true", **(env or {})},
                              start_new_session=self.game.own_sessions, **options)
        assert statuses is None or done.returncode in statuses, (args, done.returncode, done.stderr)
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def tries(self, *args):
        done = self.run("git", *args, statuses=None).returncode == 0
        self.game.say(self.who, "git", *args, "" if done else "(fails)")
        return done

    def files(self):
        return read_files(self.top)

    def head(self):
        return self.git("rev-parse", "HEAD")

    def tracked_lines(self, *where):
        return set(LINE.findall(self.git("grep", "-h", "-e", "", *where, statuses=(0, 1))))

    def write(self, path, text):
        os.makedirs(os.path.dirname(os.path.join(self.top, path)), exist_ok=True)
        with open(os.path.join(self.top, path), "w") as file:
            file.write(text)

    def new_lines(self, count):
        return [f"{self.who} {next(self.game.serials)}\n" for _ in range(count)]

    def own(self, action):
        before = copies_of(self.files())
        result = action()
        self.removed |= set(before - copies_of(self.files()))
        return result

    def other_branch(self):
        current = self.git("branch", "--show-current")
        names = self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
        return self.rng.choice([name for name in names if name not in (current, "pr")] or ["HEAD"])

    def edit(self):
        files = self.files()
        texts = sorted(set(sources(files)) - {".gitignore"})
        roll = self.rng.random()
        if roll < 0.2 or not texts:
            folder = os.path.dirname(self.rng.choice(texts or NAMES))
            path = os.path.join(folder, f"new{next(self.game.serials)}")
            self.write(path, "".join(self.new_lines(12)))
        elif roll < 0.26:
            path = self.rng.choice(texts)
            self.own(lambda: os.unlink(os.path.join(self.top, path)))
        else:
            path = self.rng.choice(texts)
            lines = files[path].splitlines(keepends=True)
            at = self.rng.randint(0, len(lines))
            lines[at:at + self.rng.randint(0, 1)] = self.new_lines(self.rng.randint(0, 2))
            self.own(lambda: self.write(path, "".join(lines)))
        self.game.say(self.who, "edits", path)

    def commit_all(self, *options):
        self.git("add", "-A")
        return self.tries("commit", "-qm", f"{self.who}-{next(self.game.serials)}", *options)

    def commit(self):
        self.edit()
        self.commit_all()

    def amend(self):
        self.edit()
        self.game.rewrites(self, "HEAD")
        self.commit_all("--amend")

    def reset(self):
        mode = self.rng.choice(["--soft", "--mixed", "--hard"])
        if mode == "--hard":
            self.game.moves(self)
        else:
            self.game.rewrites(self, "HEAD")
        self.tries("reset", "-q", mode, "HEAD~1")

    def switch(self):
        start = self.other_branch()
        fresh = ("-c", f"{self.who}{next(self.game.serials)}") if self.rng.random() < 0.6 else ()
        self.commit_all()
        self.game.moves(self)
        self.tries("switch", "-q", *fresh, start)

    def resolve(self):
        """Keeps both sides of each conflict."""
        for path, text in self.files().items():
            if "~" in path:
                os.unlink(os.path.join(self.top, path))
            elif MARKER.search(text):
                self.write(path, MARKER.sub("", text))

    def merge(self):
        self.commit_all()
        if not self.tries("merge", "-q", "--no-edit", self.other_branch()):
            if self.rng.random() < 0.5:
                self.tries("merge", "--abort")
            else:
                self.own(self.resolve)
                self.commit_all()

    def rebase(self):
        self.commit_all()
        self.game.moves(self)
        if not self.tries("rebase", "-q", self.other_branch()):
            self.tries("rebase", "--abort")

    def revert(self):
        self.commit_all()
        commit = self.rng.choice(["HEAD", "HEAD~1"])
        if not self.own(lambda: self.tries("revert", "--no-edit", commit)):
            self.tries("revert", "--abort")

    def stash(self):
        self.game.moves(self)
        if self.git("stash", "list"):
            self.commit_all()
            if not self.own(lambda: self.tries("stash", "pop", "-q")):
                self.own(self.resolve)
                self.tries("reset", "-q")
                self.tries("stash", "drop", "-q")
        else:
            self.tries("stash", "-q", *self.rng.choice([(), ("-u",)]))

    def rename(self):
        tracked = [path for path in self.git("ls-files").split() if path != ".gitignore"]
        path = self.rng.choice(sorted(sources(dict.fromkeys(tracked))) or ["a"])
        if "/" in path and self.rng.random() < 0.4:
            path = path.split("/")[0]
        self.tries("mv", path, f"moved{next(self.game.serials)}")

    def ignore(self):
        rules = self.files().get(".gitignore", "").splitlines(keepends=True)
        rule = os.path.basename(self.rng.choice(OUTPUTS)) + "\n"
        rules = [other for other in rules if other != rule] if rule in rules else rules + [rule]
        self.write(".gitignore", "".join(rules))
        self.game.say(self.who, "toggles the rule", rule.strip())

    def output(self):
        path = self.rng.choice(OUTPUTS)
        self.write(path, self.files().get(path, "") + "".join(self.new_lines(3)))
        self.game.say(self.who, "writes", path)
        if self.rng.random() < 0.6:
            self.tries("add", "-f", path)

    def play(self):
        moves = [self.commit] * 6 + [self.edit] * 2 + [
            self.amend, self.reset, self.switch, self.switch, self.merge, self.rebase, self.revert,
            self.stash, self.rename, self.ignore, self.output, self.commit_all]
        if self is self.game.user and self.game.rewriting:
            moves += [self.amend] * 8 + [self.reset, self.rebase] * 3
        self.rng.choice(moves)()


class Game:
    def __init__(self, folder, seed):
        self.rng = random.Random(seed)
        self.serials = iter(range(10 ** 6))
        self.own_sessions = seed % 2 == 0
        self.rewriting = seed % 3 == 0  # a user who often drops the commit that was forked
        self.log = []
        self.user = Side(self, "user", os.path.join(folder, "repo"))
        self.plain = Side(self, "plain", os.path.join(folder, "plain"))
        self.agent = None
        self.start = None  # the commit last taken from the checkout
        self.followed = None  # and the branch that it was on
        self.taken = []  # as parents of the user's side, for the commits that merges took
        self.common = None  # a commit of what both sides had, and had not committed
        self.exact = True  # whether a plain repository can stand for the two
        self.merged = set()  # lines that a merge or a branch has carried
        self.inherited = set()  # lines that the user had not committed
        self.untouched = True  # by inherited and merged work

    def say(self, *words):
        self.log.append(" ".join(words))

    def wsfs(self, *args, statuses=(0,)):
        done = self.user.run("wsfs", *args, statuses=statuses)
        if args[0] != "list":
            said = done.stderr.strip().replace("\n", "\n    ")
            self.say("wsfs", *args, f"({done.returncode})", said)
        return done

    def report(self, *args):
        done = self.wsfs(*args, "--json", statuses=(0, 1, 2))
        if done.returncode == 2:
            # The user has amended the first commit, and is on another branch.
            assert re.search("unrelated|no commit in common", done.stderr), done.stderr
            other = self.start if "unrelated" in done.stderr else self.agent.head()
            self.plain.git("merge-base", self.user.head(), other, statuses=(1,))
            return 2, set()
        report = json.loads(done.stdout)
        for finding in report["findings"]:
            self.say("    ", *finding.values())
            assert "no kept step" not in finding["reason"], "the journal has every step"
        return done.returncode, {finding["kind"] for finding in report["findings"]}

    def is_ancestor(self, older, newer):
        command = ("git", "merge-base", "--is-ancestor", older, newer)
        return self.plain.run(*command, statuses=(0, 1)).returncode == 0

    def moves(self, side):
        """git has no history for uncommitted work, so the oracle cannot follow that around."""
        if side is self.agent and self.common or side is self.user and self.taken:
            self.exact = False

    def rewrites(self, side, commit):
        if side is self.agent:
            commit = side.git("rev-parse", commit)
            seen = [self.start, self.user.head(), *self.taken]
            if any(self.is_ancestor(commit, tip) for tip in seen):
                self.exact = False
            self.amended.append(commit)
        else:
            self.moves(side)

    def snapshot(self, side, *parents):
        """A commit of the side's files, in the plain repository."""
        index = os.path.join(self.plain.top, ".git", "side-index")
        env = {"GIT_INDEX_FILE": index, "GIT_WORK_TREE": side.top}
        paths = "".join(path + "\n" for path in sources(side.files()))
        if os.path.exists(index):
            os.unlink(index)
        self.plain.git("update-index", "--add", "--stdin", input=paths, env=env)
        tree = self.plain.git("write-tree", env=env)
        parents = filter(None, dict.fromkeys([side.head(), *parents]))
        options = [word for parent in parents for word in ("-p", parent)]
        return self.plain.git("commit-tree", tree, "-m", side.who, *options)

    def ask_git(self):
        """The sources that git merges to; None for a conflict, or where git is no measure."""
        head = self.user.head()
        if not self.exact or any(self.is_ancestor(commit, head) for commit in self.amended):
            return None
        on_start = self.is_ancestor(self.start, self.agent.head())
        if not on_start and (self.common or self.updated):
            return None
        theirs = self.snapshot(self.agent, self.common)
        has_merges = self.plain.git("rev-list", "--merges", f"{self.start}..{theirs}")
        if self.is_ancestor(self.start, head):
            ours = self.snapshot(self.user, self.common, *self.taken)
            self.plain.git("checkout", "-qf", "--detach", ours)
            command = ("merge", "-q", "--no-edit", theirs)
        elif self.untouched and not self.taken and on_start and not has_merges:
            command = ("rebase", "-q", "--onto", self.snapshot(self.user), self.start, theirs)
        else:
            return None
        if self.plain.run("git", *command, statuses=None).returncode == 0:
            TALLY["like git " + command[0]] += 1
            return sources(self.plain.files())
        self.plain.run("git", command[0], "--abort", statuses=None)
        return None

    def note_inherited(self):
        self.start = self.user.head()
        self.followed = self.user.git("branch", "--show-current")
        committed = self.user.tracked_lines("HEAD")
        dirty = bool(self.user.git("status", "--porcelain"))
        self.inherited |= lines_of(sources(self.user.files()), "user") - committed
        parents = (self.common, *self.taken)
        self.common = self.snapshot(self.user, *parents) if dirty or self.taken else None
        self.untouched &= not dirty

    def fork(self):
        self.user.top, top = os.path.dirname(self.user.top), self.user.top
        self.user.git("init", "-q", top)
        self.user.git("init", "-q", self.plain.top)
        self.user.top = top
        for name in NAMES:
            self.user.write(name, "".join(self.user.new_lines(14)))
        self.user.write(".gitignore", "one.out\n")
        self.user.commit_all()
        self.user.git("branch", "old")
        self.user.commit()
        self.user.git("switch", "-qc", "side")
        self.user.commit()
        self.user.git("switch", "-q", "main")
        for _ in range(self.rng.randint(0, 2)):
            self.user.commit()
        if self.rng.random() < 0.3:
            self.user.edit()
        self.agent = Side(self, "agent", self.wsfs("fork", "a").stdout.strip())
        self.plain.write(".git/objects/info/alternates",
                         f"{top}/.git/objects\n{self.agent.top}/.git/objects\n")
        self.amended, self.updated = [], False
        self.note_inherited()

    def merge(self):
        expected, before, work = self.ask_git(), self.user.files(), self.agent.files()
        status, kinds = self.report("merge", "a")
        after = self.user.files()
        assert self.agent.files() == work, "a merge changed the workspace"
        if "conflict" in kinds:
            assert expected is None or outputs_differ(before, work), "git merges this cleanly"
        if status:
            assert after == before, "a merge that stopped changed the checkout"
            TALLY["stopped by " + ("a conflict" if "conflict" in kinds else "a hold")] += 1
            return
        check_tree(after, expected)
        lost = lines_of(before) - lines_of(after) - self.agent.removed - self.user.removed
        assert not lost, f"the merge took out {lost}"
        ignored = self.user.git("check-ignore", "--no-index", *OUTPUTS, statuses=(0, 1)).split()
        tracked = self.agent.git("ls-files").split()
        let_in = {*tracked, *set(OUTPUTS).difference(ignored)}
        new = lines_of({path: work[path] for path in let_in & set(work)} | sources(work), "agent")
        missing = new - self.merged - lines_of(after) - self.user.removed
        assert not missing, f"the merge left out {missing}"
        self.merged |= new
        TALLY["merged"] += 1

        if after != before:
            self.untouched = False
            self.taken.append(self.agent.head())
            if self.agent.git("status", "--porcelain") or self.common:
                self.common = self.snapshot(self.agent, self.common)
        else:
            self.exact = False
        if self.rng.random() < 0.7:
            self.user.commit_all()

    def superseded(self):
        """Lines that are back only because HEAD is behind a merged commit, which lacks them."""
        bases = [self.plain.git("merge-base", self.agent.head(), commit, statuses=(0, 1))
                 for commit in self.taken]
        return {line for base in bases if base for line in self.plain.tracked_lines(base)}

    def is_merged(self):
        return json.loads(self.wsfs("list", "--json").stdout)[0]["merged"]

    def update(self):
        expected, was_merged, before = self.ask_git(), self.is_merged(), self.agent.files()
        carried = self.merged | self.superseded()
        status, _ = self.report("update", "a")
        if status == 2:
            return
        if status:
            assert expected is None or outputs_differ(before, self.user.files()), "git is clean"
            assert self.agent.files() == before, "an update that stopped changed the workspace"
            self.wsfs("update", "a", "--markers", statuses=(1,))
            if any(MARKER.search(text) for text in self.agent.files().values()):
                self.wsfs("merge", "a", statuses=(1,))
            # What the agent keeps in a resolution is its own from then on.
            unmerged = self.agent.git("diff", "--name-only", "--diff-filter=U").split()
            self.inherited -= lines_of({path: before.get(path, "") for path in unmerged})
            self.agent.own(self.agent.resolve)
            self.agent.commit_all()
            TALLY["updated with markers"] += 1
        else:
            after = self.agent.files()
            check_tree(after, expected)
            lost = lines_of(sources(before), "agent") - carried - lines_of(after)
            assert not lost, f"the update took out {lost}"
            assert self.is_merged() or not was_merged, "the update made the workspace unmerged"
            TALLY["updated"] += 1
        self.agent.git("fsck", "--connectivity-only")
        self.updated = True
        self.note_inherited()

    def diff_on_followed(self):
        """A branch is made for the followed one, and a diff for the one that is checked out."""
        current = self.user.git("symbolic-ref", "HEAD")
        self.user.git("symbolic-ref", "HEAD", f"refs/heads/{self.followed}")
        patch = self.wsfs("diff", "a", "--", ":!*.out").stdout
        self.user.git("symbolic-ref", "HEAD", current)
        return patch

    def branch(self):
        options = self.rng.choice([(), (), ("--clean",), ("--squash",)])
        if self.rng.random() < 0.5:
            self.user.git("update-ref", "-d", "refs/heads/pr")
        status, _ = self.report("merge", "a", "--branch", "pr", *options)
        if status:
            return
        TALLY["branched"] += 1
        tip, head = self.user.git("rev-parse", "pr", self.followed).split()
        missing = lines_of(sources(self.agent.files()), "agent") - self.merged
        missing -= self.user.tracked_lines(tip)
        assert not missing, f"the branch lacks {missing}"
        if self.is_ancestor(self.start, self.agent.head()):
            assert self.is_ancestor(self.start, tip), "the branch does not merge into its start"
        bases = self.user.git("merge-base", "--all", head, tip, statuses=(0, 1)).split()
        plain = self.untouched and not self.taken
        if plain and len(bases) == 1 and self.is_ancestor(self.start, head):
            self.plain.git("checkout", "-qf", "--detach", bases[0])
            patch = self.diff_on_followed()
            self.plain.git("apply", "--index", "--allow-empty", input=patch)
            differing = self.plain.git("diff", "--cached", "--name-only", tip, "--", ":!*.out")
            assert not differing, f"the branch's diff is not the workspace's: {differing}"
            TALLY["branched as the diff"] += 1
        if options:
            # All that the user ever committed is in the reflog of HEAD.
            theirs = self.user.git("log", "-g", "--format=%H", "HEAD").split()
            added = self.user.git("log", "-p", "--format=", tip, "--not", *theirs)
            self.inherited -= set(LINE.findall(self.user.git("log", "-p", "--format=", *theirs)))
            leaked = self.inherited & set(re.findall(r"^\+(user \d+)$", added, re.M))
            assert not leaked, f"a clean branch has {leaked}"

    def remove(self):
        tips = self.agent.git("rev-parse", "--branches", "--glob=refs/stas[h]").split()
        tracked = {line for where in ((), ("--cached",), tips)
                   for line in self.agent.tracked_lines(*where) if line.startswith("agent")}
        if self.wsfs("rm", "a", statuses=(0, 1)).returncode == 0:
            history = self.user.git("log", "-p", "-m", "--format=", "--all", "--reflog")
            kept = set(LINE.findall(history))
            lost = tracked - kept - self.merged - lines_of(self.user.files()) - self.agent.removed
            assert not lost, f"rm deleted the only copy of {lost}"
            TALLY["removed"] += 1

    def play(self):
        self.fork()
        crossings = [self.merge] * 3 + [self.update] * 2 + [self.branch]
        for _ in range(self.rng.randint(2, 5)):
            for _ in range(self.rng.randint(1, 5)):
                (self.agent if self.rng.random() < 0.6 else self.user).play()
            self.rng.choice(crossings)()
        self.remove()


def main():
    first, rounds = int(sys.argv[2]), int(sys.argv[3])
    failed = 0
    for seed in range(first, first + rounds):
        folder = os.path.join(sys.argv[1], f"round-{seed}")
        os.mkdir(folder)
        game = Game(folder, seed)
        try:
            game.play()
        except AssertionError as error:
            print("\n".join(game.log), f"\nFAIL: SEED={seed} ROUNDS=1: {error}\n", flush=True)
            failed += 1
        finally:
            game.wsfs("stop")
        shutil.rmtree(folder)
    print(dict(sorted(TALLY.items())))
    assert not failed, f"{failed} of {rounds} rounds failed"
    assert rounds < 8 or TALLY["like git merge"], "git was never the measure"


main()

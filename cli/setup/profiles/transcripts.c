#include "cli/setup/profiles/transcripts.h"

#include <fnmatch.h>

#include "sandbox/launch/runs.h"
#include "util/io.h"
#include "util/text.h"

static const struct {
    const char *agent, *pattern;
    bool is_database; /* one file has them all */
} kinds[] = {
    { "claude", ".claude/projects/*/*.jsonl" },
    { "codex", ".codex/sessions/*/*/*/*.jsonl*" },
    { "gemini", ".gemini/tmp/*/chats/*.json*" },
    { "opencode", ".local/share/opencode/opencode*.db", true },
};

/* It recurses as deep as the pattern goes. */
static size_t count_matches(int dir, const char *pattern)
{
    size_t len = strcspn(pattern, "/"), count = 0;
    AUTO(mem) char *part = xmemdup(pattern, len);
    AUTO(strings) struct strings names = { 0 };
    io_list(dir, "", &names);
    VEC_EACH (name, &names) {
        if (fnmatch(part, *name, 0) != 0)
            continue;
        AUTO(fd) int below = pattern[len] ? io_open(dir, *name, O_PATH | O_DIRECTORY, 0) : -1;
        count += below >= 0 ? count_matches(below, pattern + len + 1) : !pattern[len];
    }
    return count;
}

void transcripts_describe(const char *store, uint64_t id, struct buf *out)
{
    AUTO(mem) char *path = runs_private_path(store, id, "home");
    AUTO(fd) int home = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; home >= 0 && i < COUNT(kinds); i++) {
        size_t count = count_matches(home, kinds[i].pattern);
        const char *comma = out->len ? ", " : "";
        if (count && kinds[i].is_database)
            buf_printf(out, "%sthe transcripts of %s", comma, kinds[i].agent);
        else if (count)
            buf_printf(out, "%s%zu transcript%s of %s", comma, count, plural(count),
                       kinds[i].agent);
    }
}

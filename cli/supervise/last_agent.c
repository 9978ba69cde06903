#include "cli/supervise/last_agent.h"

#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/wire.h"

#define AGENT_OPTION "--agent="
#define ENV_OPTION "--env="

enum {
    RECORD_MAX = 4 << 20
};

int last_agent_save(const char *store, uint64_t id, const char *dir, const struct strings *options)
{
    AUTO(strings) struct strings kept = { 0 };
    VEC_EACH (option, options)
        if (!text_starts(*option, ENV_OPTION) || !strchr(*option + strlen(ENV_OPTION), '='))
            strings_add(&kept, *option);
    AUTO(buf) struct buf record = { 0 };
    wire_put_text(&record, dir);
    wire_put_strings(&record, &kept);
    AUTO(mem) char *path = runs_private_path(store, id, "agent");
    int r = io_replace_file(AT_FDCWD, path, record.data, record.len, 0600);
    return r < 0 ? fail_cause(r, "cannot write %s", path) : 0;
}

int last_agent_read(const char *store, uint64_t id, struct last_agent *out)
{
    AUTO(mem) char *path = runs_private_path(store, id, "agent");
    AUTO(buf) struct buf record = { 0 };
    int r = io_read_file(AT_FDCWD, path, RECORD_MAX, &record);
    if (r == -ENOENT)
        return fail(r, "no agent has run in the workspace; start one with 'wsfs run --agent'");
    if (r < 0)
        return fail_cause(r, "cannot read %s", path);
    struct wire in = wire_from(record.data, record.len);
    out->dir = xstrdup(wire_get_text(&in));
    wire_get_strings(&in, &out->options);
    const char *name = NULL;
    VEC_EACH (option, &out->options)
        if (text_starts(*option, AGENT_OPTION))
            name = *option + strlen(AGENT_OPTION);
    if (in.bad || !name)
        return fail(EBADMSG, "%s is damaged; 'wsfs run --agent' writes it again", path);
    out->profile = xstrdup(name);
    return 0;
}

void last_agent_drop(struct last_agent *last)
{
    free(last->profile);
    free(last->dir);
    strings_drop(&last->options);
}

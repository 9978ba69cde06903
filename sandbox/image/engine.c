#include "sandbox/image/engine.h"

#include "util/error.h"
#include "util/json.h"
#include "util/process.h"
#include "util/text.h"

#define DIGEST_LEAD "sha256:"

static const char *const engines[] = { "podman", "docker" };

static int first_engine(const char **out)
{
    for (size_t i = 0; i < COUNT(engines); i++) {
        AUTO(mem) char *path = process_find(engines[i]);
        *out = engines[i];
        if (path)
            return 0;
    }
    return fail(
        ENOENT,
        "neither podman nor docker is on PATH; install one, or give a tar of a root filesystem");
}

/* A failure has the last line of what it said. */
static int run(const char *const *argv, struct buf *out)
{
    AUTO(buf) struct buf complaint = { 0 };
    int status = process_run(&(struct process_spec){ argv }, NULL, out, &complaint);
    buf_chomp(&complaint);
    const char *last = strrchr(buf_text(&complaint), '\n');
    return status > 0
               ? fail(EIO, "%s %s: %s", argv[0], argv[1], last ? last + 1 : buf_text(&complaint))
               : status;
}

static json_t *inspect(const char *name, const char **engine)
{
    for (size_t i = 0; i < COUNT(engines); i++) {
        AUTO(buf) struct buf text = { 0 };
        *engine = engines[i];
        if (run(ARGV(*engine, "image", "inspect", "--", name), &text) == 0)
            return json_loadb(buf_text(&text), text.len, 0, NULL);
    }
    return NULL;
}

bool engine_has_image(const char *name)
{
    const char *engine;
    AUTO(json) json_t *found = inspect(name, &engine);
    return found;
}

int engine_find_image(const char *name, void (*say)(const char *format, ...), const char **engine,
                      struct buf *id, struct image *out)
{
    AUTO(json) json_t *found = inspect(name, engine);
    if (!found) {
        TRY(first_engine(engine));
        say("%s pulls %s", *engine, name);
        TRY(run(ARGV(*engine, "pull", "--quiet", "--", name), NULL));
        found = inspect(name, engine);
    }
    const json_t *facts = json_array_get(found, 0), *config = json_object_get(facts, "Config");
    const char *digest = json_string_value(json_object_get(facts, "Id")) ?: "";
    digest += text_starts(digest, DIGEST_LEAD) ? strlen(DIGEST_LEAD) : 0;
    if (!*digest || digest[strspn(digest, "0123456789abcdef")])
        return fail(EPROTO, "%s gives no digest for it", *engine);
    buf_puts(id, digest);
    const json_t *env = json_object_get(config, "Env");
    for (size_t i = 0; i < json_array_size(env); i++)
        if (strchr(json_string_value(json_array_get(env, i)) ?: "", '='))
            strings_add(&out->env, json_string_value(json_array_get(env, i)));
    const char *user = json_string_value(json_object_get(config, "User")) ?: "";
    out->user = xstrdup(*user ? user : "0");
    return 0;
}

int engine_export(const char *engine, const char *id, const char *path)
{
    AUTO(buf) struct buf container = { 0 };
    /* It is never started, so it needs no such program. */
    TRY(run(ARGV(engine, "create", "--network=none", id, "true"), &container));
    buf_chomp(&container);
    int r = run(ARGV(engine, "export", "-o", path, buf_text(&container)), NULL);
    KEEP_ERROR;
    run(ARGV(engine, "rm", "--volumes", buf_text(&container)), NULL);
    return r;
}

int engine_build(const char *tag, const struct strings *options)
{
    const char *engine;
    AUTO(strings) struct strings argv = { 0 };
    AUTO(process) struct process build = { 0 };
    TRY(first_engine(&engine));
    strings_add_all(&argv, ARGV(engine, "build", "-t", tag));
    strings_add_all(&argv, (const char *const *)options->items);
    TRY(process_start(&(struct process_spec){ (const char *const *)argv.items }, PROCESS_NULL,
                      STDERR_FILENO, STDERR_FILENO, &build));
    int status = process_wait(&build);
    return status ? fail(EIO, "%s build ended with status %d", engine, status) : 0;
}

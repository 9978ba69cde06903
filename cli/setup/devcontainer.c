#include "cli/setup/devcontainer.h"

#include <inttypes.h>
#include <xxhash.h>

#include "cli/setup/settings_text.h"
#include "client/view_ops.h"
#include "sandbox/image/engine.h"
#include "secrets/formats/json.h"
#include "util/follow.h"
#include "util/io.h"
#include "util/process.h"
#include "util/tempdir.h"
#include "util/text.h"

enum {
    FILE_MAX = 1 << 20,
    NAMED_MAX = 20,
};

struct reading {
    const struct cli *cli;
    const char *path; /* from the top of the working tree */
    json_t *file;
    struct strings unsupported;
};

static void reading_drop(struct reading *reading)
{
    json_decref(reading->file);
    strings_drop(&reading->unsupported);
}

void devcontainer_drop(struct devcontainer *container)
{
    free(container->image);
    free(container->user);
    strings_drop(&container->env);
}

static int read_file(struct reading *reading)
{
    static const char *const places[] = { ".devcontainer/devcontainer.json", ".devcontainer.json" };
    AUTO(buf) struct buf text = { 0 };
    int r = fail_bare(ENOENT);
    for (size_t i = 0; i < COUNT(places) && r == -ENOENT; i++) {
        AUTO(mem) char *path = path_join(reading->cli->repo.worktree, places[i]);
        r = io_read_file(AT_FDCWD, path, FILE_MAX, &text);
        reading->path = r == -ENOENT ? places[0] : places[i];
    }
    TRY(r);
    AUTO(document) struct document doc = { 0 };
    TRY(settings_text_parse(reading->path, &text, &doc));
    reading->file = json_of_document(&doc);
    return json_is_object(reading->file) ? 0 : fail(EINVAL, "it is not a JSON object");
}

/* The result is borrowed. Whatever is still in the file at the end is not supported. */
static json_t *take(json_t *object, const char *key, json_t *taken)
{
    json_t *value = json_object_get(object, key);
    json_array_append(taken, value);
    json_object_del(object, key);
    return value;
}

/* Appends NAME=VALUE for each member. Of the file's variables, ${localEnv:NAME} would give the
 * sandbox whatever secret the repository asks for. */
static void add_variables(struct reading *reading, const char *section, json_t *object,
                          struct strings *out)
{
    const char *top = reading->cli->repo.worktree, *name;
    const char *const known[][2] = { { "${containerWorkspaceFolder}", top },
                                     { "${localWorkspaceFolder}", top },
                                     { "${containerWorkspaceFolderBasename}", path_name(top) },
                                     { "${localWorkspaceFolderBasename}", path_name(top) } };
    json_t *value;
    json_object_foreach (object, name, value) {
        AUTO(buf) struct buf entry = { 0 };
        const char *rest = word_is_variable(name) ? json_string_value(value) : NULL;
        buf_printf(&entry, "%s=", name);
        for (const char *at; rest && (at = strstr(rest, "${"));) {
            size_t i = 0;
            while (i < COUNT(known) && !text_starts(at, known[i][0]))
                i++;
            buf_printf(&entry, "%.*s%s", (int)(at - rest), rest,
                       i < COUNT(known) ? known[i][1] : "");
            rest = i < COUNT(known) ? at + strlen(known[i][0]) : NULL;
        }
        if (rest)
            strings_adopt(out, xformat("%s%s", entry.data, rest));
        else
            strings_adopt(&reading->unsupported, xformat("%s.%s", section, name));
    }
}

/* Fills `out` with a path from the top of the working tree. */
static int locate(const struct reading *reading, const char *given, struct buf *out)
{
    AUTO(mem) char *dir = path_parent(reading->path);
    buf_puts(out, dir);
    return follow_path(&(struct follow_tree){ 0 }, out, given) < 0
               ? fail(EXDEV, "%s lies outside the repository", given)
               : 0;
}

/* The context is the working tree as an agent sees it, or a COPY would put its secrets into the
 * image. It is copied, since an engine may not be able to enter a mount. */
static int copy_context(const struct cli *cli, const char *context, const char *to)
{
    char unique[9];
    AUTO(view) struct view *host = NULL;
    AUTO(view) struct view *tree = NULL;
    AUTO(workspace) struct workspace trial = { 0 };
    AUTO(buf) struct buf complaint = { 0 };
    TRY(io_random_hex(unique, sizeof unique));
    AUTO(mem) char *name = xformat("build-%s", unique);
    struct attr attr;
    TRY(view_host(cli->client, NULL, &host));
    TRY(view_probe(host, context, &attr));
    if (!S_ISDIR(attr.mode))
        return fail(ENOTDIR, "its context, %s, is no directory", context);
    TRY(view_copy(host, &tree));
    TRY(view_set_link(tree, LINK_BASE, host));
    TRY(workspace_fork_trial(cli->client, name, tree, &trial));
    AUTO(mem) char *from = xformat("%s/%s/.", trial.path, context);
    int status = process_run(
        &(struct process_spec){ ARGV("cp", "-RP", "--preserve=mode,timestamps", "--", from, to) },
        NULL, NULL, &complaint);
    buf_chomp(&complaint);
    int r = status > 0 ? fail(EIO, "cannot copy its context: %s", buf_text(&complaint)) : status;
    KEEP_ERROR;
    workspace_remove(cli->client, name, true, NULL);
    return r;
}

/* The tag follows the Dockerfile and the options, and not the context, as with the editors. */
static int build(const struct reading *reading, const char *dockerfile, const char *context,
                 struct strings *options, char **tag)
{
    const struct cli *cli = reading->cli;
    AUTO(buf) struct buf file = { 0 }, dir = { 0 }, text = { 0 }, key = { 0 };
    TRY(locate(reading, dockerfile, &file));
    TRY(locate(reading, context, &dir));
    AUTO(mem) char *path = path_join(cli->repo.worktree, buf_text(&file));
    int r = io_read_file(AT_FDCWD, path, FILE_MAX, &text);
    if (r < 0)
        return fail_cause(r, "cannot read %s", buf_text(&file));
    text_shell_line(&key, options);
    buf_printf(&key, "\n%s\n%s\n%s", cli->repo.worktree, buf_text(&dir), buf_text(&text));
    *tag = xformat("localhost/wsfs-devcontainer:%016" PRIx64,
                   (uint64_t)XXH3_64bits(key.data, key.len));
    if (engine_has_image(*tag))
        return 0;
    AUTO(tempdir) struct tempdir scratch = { 0 };
    TRY(tempdir_make(cli->repo.store, &scratch));
    AUTO(mem)
    char *copy = path_join(scratch.path, "context"),
         *recipe = path_join(scratch.path, "Dockerfile");
    TRY(tempdir_write(&scratch, "Dockerfile", S_IFREG, &text));
    TRY(copy_context(cli, buf_text(&dir), copy));
    strings_add_all(options, ARGV("-f", recipe, copy));
    cli_say("building %s as %s", buf_text(&file), *tag);
    return engine_build(*tag, options);
}

static int find_image(struct reading *reading, bool may_build, json_t *taken, char **out)
{
    json_t *file = reading->file, *how = take(file, "build", taken), *value;
    const char *image = json_string_value(take(file, "image", taken)), *key;
    const char *dockerfile =
        json_string_value(take(how, "dockerfile", taken) ?: take(file, "dockerFile", taken));
    const char *context =
        json_string_value(take(how, "context", taken) ?: take(file, "context", taken));
    const char *stage = json_string_value(take(how, "target", taken));
    AUTO(strings) struct strings arguments = { 0 }, options = { 0 };
    add_variables(reading, "build.args", take(how, "args", taken), &arguments);
    json_object_foreach (how, key, value)
        strings_adopt(&reading->unsupported, xformat("build.%s", key));
    if (!dockerfile && image && *image && !image_is_file(image) && !strstr(image, "${")) {
        *out = xstrdup(image);
        return 0;
    }
    if (!dockerfile)
        return fail(
            ENOTSUP,
            json_object_get(file, "dockerComposeFile")
                ? "wsfs does not support dockerComposeFile; give the service's image to --image"
                : "it names no image and no Dockerfile");
    if (!may_build)
        return fail(ENOTSUP,
                    "a cluster cannot run its Dockerfile; push the image, and give its name");
    VEC_EACH (argument, &arguments)
        strings_adopt(&options, xformat("--build-arg=%s", *argument));
    if (stage)
        strings_adopt(&options, xformat("--target=%s", stage));
    return build(reading, dockerfile, context ?: ".", &options, out);
}

static int interpret(struct reading *reading, bool may_build, struct devcontainer *out)
{
    AUTO(json) json_t *taken = json_array();
    TRY(read_file(reading));
    TRY(find_image(reading, may_build, taken, &out->image));
    add_variables(reading, "containerEnv", take(reading->file, "containerEnv", taken), &out->env);
    const char *container_user = json_string_value(take(reading->file, "containerUser", taken));
    const char *user =
        json_string_value(take(reading->file, "remoteUser", taken)) ?: container_user;
    out->user = user ? xstrdup(user) : NULL;
    /* These are for an editor. */
    for (const char *const *key =
             ARGV("$schema", "name", "customizations", "settings", "extensions");
         *key; key++)
        take(reading->file, *key, taken);
    const char *key;
    json_t *value;
    json_object_foreach (reading->file, key, value)
        strings_add(&reading->unsupported, key);
    return 0;
}

int devcontainer_load(const struct cli *cli, bool may_build, struct devcontainer *out,
                      struct strings *warnings)
{
    AUTO(reading) struct reading reading = { cli };
    int r = interpret(&reading, may_build, out);
    if (r < 0)
        return fail(r, "%s: %s", reading.path, error_text(r));
    AUTO(mem) char *names = text_name_some(&reading.unsupported, NAMED_MAX);
    if (reading.unsupported.count)
        strings_adopt(warnings,
                      xformat("%s: not supported, and left out: %s", reading.path, names));
    return 0;
}

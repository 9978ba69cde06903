#include "sandbox/image/account.h"

#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

enum {
    FIELD_NAME,
    FIELD_ID = 2,
    FIELD_GROUP,
    FIELD_SHELL = 6,
};

/* Fills `out` with the fields of the line of /etc/passwd or /etc/group that has this name or
 * number. */
static void look_up(const struct sandbox_layout *layout, const char *file, const char *key,
                    struct strings *out)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    layout_read_system_file(layout, file, &text);
    strings_split(&lines, buf_text(&text), text.len, '\n');
    VEC_EACH (line, &lines) {
        strings_split(out, *line, strlen(*line), ':');
        if (out->count > FIELD_ID &&
            (text_equal(out->items[FIELD_NAME], key) || text_equal(out->items[FIELD_ID], key)))
            return;
        strings_drop(out);
    }
}

static int number_of(const char *what, const char *key, const char *found, uint32_t *out)
{
    uint64_t number;
    if (text_parse_number(found ?: key, &number) < 0 || number >= UINT32_MAX)
        return fail(ENOENT, "the image has no %s '%s'", what, key);
    *out = number;
    return 0;
}

static const char *field(const struct strings *fields, size_t index)
{
    return index < fields->count ? fields->items[index] : NULL;
}

int image_enter(const struct image *image, struct sandbox_layout *layout, struct strings *env)
{
    AUTO(mem)
    char *user = image->user ? xstrdup(image->user) : xformat("%u:%u", getuid(), getgid());
    AUTO(strings) struct strings account = { 0 }, group = { 0 };
    char *group_key = strchr(user, ':');
    if (group_key)
        *group_key++ = '\0';
    layout->image.root = xstrdup(image->root);
    look_up(layout, "/etc/passwd", user, &account);
    if (group_key)
        look_up(layout, "/etc/group", group_key, &group);
    TRY(number_of("user", user, field(&account, FIELD_ID), &layout->image.uid));
    TRY(number_of("group", group_key ?: "0",
                  group_key ? field(&group, FIELD_ID) : field(&account, FIELD_GROUP),
                  &layout->image.gid));
    layout->image.user = xstrdup(field(&account, FIELD_NAME) ?: "user");
    layout->image.shell = xstrdup(field(&account, FIELD_SHELL) ?: "/bin/sh");
    env_set(env, "USER", layout->image.user);
    env_set(env, "LOGNAME", layout->image.user);
    return 0;
}

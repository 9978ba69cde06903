#include "cli/setup/forwards.h"

#include "util/text.h"

#define SETTING "wsfs.sandbox.forward"

static bool starts_containers(const struct forward *forward, const char *real)
{
    static const char *const engines[] = { "docker", "podman", "containerd" };
    for (size_t i = 0; i < COUNT(engines); i++)
        if (forward->socket &&
            (strstr(path_name(forward->socket), engines[i]) || strstr(path_name(real), engines[i])))
            return true;
    return forward->host.port == 2375 || forward->host.port == 2376;
}

/* Of two for one port or socket, the later holds. */
static void keep(struct forwards *list, struct forward *forward)
{
    struct forward own = *forward;
    *forward = (struct forward){ 0 };
    VEC_EACH (other, list) {
        if (other->port == own.port && (!own.socket || text_equal(other->socket, own.socket))) {
            forward_drop(other);
            *other = own;
            return;
        }
    }
    VEC_PUSH(list, own);
}

static int add(struct setup *setup, const char *text, bool is_setting)
{
    AUTO(buf) struct buf path = { 0 }, real = { 0 };
    AUTO(forward) struct forward forward = { 0 };
    int r = *text == '/' || *text == '~' ? layout_expand(&setup->layout, text, &path) : 0;
    if (r >= 0)
        r = forward_parse(path.data ?: text, &forward);
    if (r >= 0 && forward.socket)
        r = layout_check_socket(&setup->layout, forward.socket, &real);
    if (r < 0 && r != -ENOENT)
        return r;
    if (r >= 0)
        r = forward_probe(&forward);
    if (r < 0 && !is_setting)
        return r;
    if (r < 0) {
        strings_adopt(&setup->warnings,
                      xformat(SETTING " %s is left out: %s", text, error_text(r)));
        return 0;
    }
    if (starts_containers(&forward, buf_text(&real)))
        strings_adopt(&setup->warnings,
                      xformat("forwarding %s gives up the sandbox: through Docker or its kin, the "
                              "command can do on this machine whatever they can",
                              text));
    keep(&setup->forwards, &forward);
    return 0;
}

int forwards_load(const struct cli *cli, struct setup *setup)
{
    AUTO(strings) struct strings entries = { 0 };
    config_get_all(&setup->config, SETTING, &entries);
    size_t settings = entries.count;
    cli_values(cli, "forward", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        int r = add(setup, entries.items[i], i < settings);
        if (r < 0)
            return fail(r, "%s: %s", i < settings ? SETTING : "--forward", error_text(r));
    }
    return 0;
}

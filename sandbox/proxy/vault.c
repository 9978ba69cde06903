#include "sandbox/proxy/vault.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "sandbox/proxy/login.h"
#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/process.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    VALUES_KEPT = 16,
};

struct slot {
    pthread_mutex_t running; /* held while the command runs; guards the next four */
    char *value;             /* the last that it printed, or NULL */
    char *failure;           /* why its last run failed, or NULL */
    int64_t started, ended;  /* of that run */
    struct strings past;     /* under the vault's lock; oldest first */
};

/* Lock order: a slot's `running`, then `lock`. */
struct vault {
    const struct proxy_policy *policy;
    int stop;
    pthread_mutex_t lock;
    struct slot *slots; /* one for each credential */
};

struct vault *vault_new(const struct proxy_policy *policy, int stop)
{
    struct vault *vault = xcalloc(1, sizeof *vault);
    *vault = (struct vault){ policy, stop, PTHREAD_MUTEX_INITIALIZER,
                             xcalloc(policy->credentials.count + 1, sizeof(struct slot)) };
    for (size_t i = 0; i < policy->credentials.count; i++)
        pthread_mutex_init(&vault->slots[i].running, NULL);
    return vault;
}

void vault_free(struct vault *vault)
{
    if (!vault)
        return;
    for (size_t i = 0; i < vault->policy->credentials.count; i++) {
        free(vault->slots[i].value);
        free(vault->slots[i].failure);
        strings_drop(&vault->slots[i].past);
    }
    free(vault->slots);
    free(vault);
}

/* Reads until the command has exited, which a helper that it leaves running need not have. */
static int collect(const struct vault *vault, const struct process *child, struct buf *out)
{
    int64_t deadline = clock_steady() + vault->policy->timeout;
    if (fcntl(child->out, F_SETFL, O_NONBLOCK) < 0)
        return fail_cause(errno, "cannot be read");
    for (bool open = true;;) {
        siginfo_t exited = { 0 };
        if (waitid(P_PID, child->pid, &exited, WEXITED | WNOHANG | WNOWAIT) < 0)
            return fail_cause(errno, "cannot be waited for");
        ssize_t n = read(child->out, buf_reserve(out, CREDENTIAL_LIMIT), CREDENTIAL_LIMIT);
        buf_resize(out, out->len + MAX(n, 0));
        if (out->len > 2 * CREDENTIAL_LIMIT)
            return fail(EIO, "printed more than %d KiB", CREDENTIAL_LIMIT >> 10);
        if (n <= 0 && exited.si_pid)
            return 0;
        open = open && n != 0;
        struct pollfd fds[] = { { vault->stop, POLLIN, 0 }, { open ? child->out : -1, POLLIN, 0 } };
        if (n <= 0 && poll(fds, COUNT(fds), open ? 50 : 2) < 0 && errno != EINTR)
            return fail_cause(errno, "cannot be waited for");
        if (fds[0].revents || clock_steady() > deadline)
            return fail(EIO, "did not finish in time (wsfs.net.timeout)");
    }
}

/* What the command says on stderr may hold the value, so it is dropped. */
static int run_command(const struct vault *vault, const char *command, struct buf *out)
{
    AUTO(strings) struct strings env = { 0 };
    env_copy(&env, vault->policy->env.items ?: (char *[]){ NULL });
    struct process_spec spec = { .argv = ARGV("/bin/sh", "-c", command),
                                 .dir = "/",
                                 .new_session = true };
    AUTO(process) struct process child = { 0 };
    AUTO(buf) struct buf path = { 0 };
    int r = mount_filter_search_path(env_get(&env, "PATH") ?: "", &path);
    env_set(&env, "PATH", path.data);
    env_set(&env, "PWD", "/");
    spec.env = env.items;
    if (r == 0)
        r = process_start(&spec, PROCESS_NULL, PROCESS_PIPE, PROCESS_NULL, &child);
    if (r < 0)
        return fail_cause(r, "cannot be started");
    r = collect(vault, &child, out);
    if (r < 0) {
        kill(-child.pid, SIGKILL);
        return r;
    }
    int status = process_wait(&child);
    if (status != 0)
        return fail(EIO, "exited with status %d", status);
    buf_chomp(out);
    r = credential_check_value(out);
    return r < 0 ? fail(r, "printed a value that %s", error_text(r)) : 0;
}

static void remember(struct vault *vault, struct slot *slot, const char *value)
{
    LOCKED(&vault->lock);
    struct strings *past = &slot->past;
    if (past->count && text_equal(past->items[past->count - 1], value))
        return;
    if (past->count == VALUES_KEPT) {
        free(past->items[0]);
        memmove(past->items, past->items + 1, past->count-- * sizeof *past->items);
    }
    strings_add(past, value);
}

static void refresh(struct vault *vault, const struct credential *credential, struct slot *slot)
{
    AUTO(buf) struct buf value = { 0 };
    slot->started = clock_steady();
    int r = run_command(vault, credential->command, &value);
    slot->ended = clock_steady();
    free(slot->failure);
    free(slot->value);
    slot->failure = r < 0 ? xstrdup(error_text(r)) : NULL;
    slot->value = r < 0 ? NULL : buf_take(&value);
    if (slot->value)
        remember(vault, slot, slot->value);
}

static struct slot *slot_of(const struct vault *vault, const struct credential *credential)
{
    return &vault->slots[credential - vault->policy->credentials.items];
}

static int read_login(struct vault *vault, const struct credential *credential, struct buf *out)
{
    AUTO(buf) struct buf token = { 0 };
    int r = login_read(credential->login_file, credential->login, &token);
    if (token.len)
        remember(vault, slot_of(vault, credential), token.data);
    if (r == 0 && out)
        buf_puts(out, buf_text(&token));
    return r;
}

int vault_value(struct vault *vault, const struct credential *credential, struct buf *out)
{
    if (credential->login)
        return read_login(vault, credential, out);
    if (!credential->command) {
        buf_puts(out, credential->value);
        return 0;
    }
    struct slot *slot = slot_of(vault, credential);
    int64_t asked = clock_steady();
    LOCKED(&slot->running);
    /* Requests that waited for one run of the command share its result. */
    if (slot->ended <= asked && (!slot->value || asked - slot->started >= credential->lifetime))
        refresh(vault, credential, slot);
    if (!slot->value)
        return fail(EIO, "wsfs.credential.%s.command %s; try it in a shell on the host",
                    credential->name, slot->failure);
    buf_puts(out, slot->value);
    return 0;
}

void vault_learn(struct vault *vault, const struct endpoint *host)
{
    VEC_EACH (credential, &vault->policy->credentials) {
        if (credential->value || !endpoint_equal(&credential->bound, host))
            continue;
        if (credential->login) {
            read_login(vault, credential, NULL);
            continue;
        }
        struct slot *slot = slot_of(vault, credential);
        LOCKED(&slot->running);
        if (!slot->ended)
            refresh(vault, credential, slot);
    }
}

void vault_scrub(struct vault *vault, size_t shortest, struct scrub *scrub)
{
    LOCKED(&vault->lock);
    VEC_EACH (credential, &vault->policy->credentials) {
        if (credential->value && strlen(credential->value) >= shortest)
            scrub_add_value(scrub, credential->value, credential->placeholder);
        VEC_EACH (value, &slot_of(vault, credential)->past)
            if (strlen(*value) >= shortest)
                scrub_add_value(scrub, *value, credential->placeholder);
    }
}

#include "fs/writers.h"

#include "fs/caller.h"
#include "util/idmap.h"
#include "util/text.h"
#include "util/thread.h"

#define PAUSE (5 * SECOND)
/* For how long a thread's id is taken to mean the same thread. */
#define TRUST SECOND
#define UNKNOWN_WRITER "(a process that could not be identified)"
#define MAPPED_WRITER "(writes through mmap)"

enum {
    LABEL_MAX = 4096,
    THREADS = 64,
    FILES = 64,
    COMMANDS_FEW = 64,
};

struct command {
    struct caller caller;
    struct step *step;
    int64_t last_write;
    bool only_opened; /* it has made or emptied files, and nothing else */
};

struct claim {
    pid_t pid;
    bool descendants;
    struct step *step;
};

/* The next two point into `commands` and `claims`, and are cleared when those lose a member. */

struct known_thread {
    pid_t id;
    int64_t until;
    struct command *command;
    struct step *claimed;
};

struct recent_file {
    uint64_t inode;
    struct command *command;
};

struct writers {
    struct volume *volume;
    char *workspace;
    redact_fn *redact;
    void *context;

    struct lock lock;      /* over the rest */
    struct idmap commands; /* by pid, plus one */
    size_t prune_at;
    VEC(struct claim) claims;
    struct command *latest;
    struct known_thread threads[THREADS];
    struct recent_file files[FILES];
};

struct writers *writers_new(struct volume *volume, const char *workspace, redact_fn *redact,
                            void *context)
{
    struct writers *writers = xmalloc(sizeof *writers);
    *writers = (struct writers){ volume, xstrdup(workspace), redact, context,
                                 .lock = LOCK_INIT(RANK_WRITERS) };
    return writers;
}

static struct command *command_at(const uint64_t *value)
{
    struct command *command = NULL;
    if (value)
        memcpy(&command, value, sizeof(void *));
    return command;
}

static void set_command(struct idmap *commands, struct command *command)
{
    memcpy(idmap_insert(commands, command->caller.pid + 1), &command, sizeof(void *));
}

/* Forgets the commands that last wrote before `limit`. */
static void prune(struct writers *writers, int64_t limit)
{
    struct idmap kept = { 0 };
    for (size_t i = 0; i < writers->commands.room; i++) {
        const struct idmap_slot *slot = &writers->commands.slots[i];
        struct command *command = command_at(slot->key ? &slot->value : NULL);
        if (command && command->last_write >= limit) {
            set_command(&kept, command);
        } else if (command) {
            if (command == writers->latest)
                writers->latest = NULL;
            step_drop(&command->step);
            free(command);
        }
    }
    idmap_drop(&writers->commands);
    writers->commands = kept;
    writers->prune_at = 2 * kept.count + COMMANDS_FEW;
    memset(writers->threads, 0, sizeof writers->threads);
    memset(writers->files, 0, sizeof writers->files);
}

void writers_end_steps(struct writers *writers)
{
    LOCKED(&writers->lock);
    prune(writers, INT64_MAX);
}

void writers_free(struct writers *writers)
{
    assert(!writers->claims.count);
    prune(writers, INT64_MAX);
    free(writers->claims.items);
    free(writers->workspace);
    free(writers);
}

static void finish_label(struct writers *writers, struct buf *label)
{
    writers->redact(writers->context, label);
    if (label->len <= LABEL_MAX)
        return;
    size_t len = LABEL_MAX;
    while (len && (label->data[len] & 0xc0) == 0x80)
        len--;
    buf_resize(label, len);
    buf_puts(label, "...");
}

static void read_label(struct writers *writers, const struct caller *caller, struct buf *label)
{
    AUTO(strings) struct strings arguments = { 0 };
    caller_arguments(caller, &arguments);
    VEC_EACH (argument, &arguments) {
        AUTO(buf) struct buf word = { 0 };
        buf_puts(&word, *argument);
        /* Quoting would break up a secret that holds a quote. */
        if (strchr(*argument, '\''))
            writers->redact(writers->context, &word);
        if (label->len)
            buf_putc(label, ' ');
        /* A single word with spaces is a title, such as "npm install". */
        if (arguments.count == 1)
            buf_puts(label, buf_text(&word));
        else
            text_shell_quote(label, buf_text(&word));
    }
    finish_label(writers, label);
}

/* A shell's builtins cannot be told apart, but a command in between separates them. */
static bool goes_on(const struct writers *writers, const struct command *command, int64_t now)
{
    return command && command->step && now - command->last_write < PAUSE &&
           (!command->caller.is_shell || command == writers->latest);
}

static struct step *record(struct writers *writers, struct command *command, uint64_t inode,
                           enum touch touch, int64_t now)
{
    command->last_write = now;
    command->only_opened &= touch == TOUCH_OPEN;
    writers->latest = command;
    if (inode)
        writers->files[inode % FILES] = (struct recent_file){ inode, command };
    return step_ref(command->step);
}

static struct command *last_to_touch(const struct writers *writers, uint64_t inode)
{
    const struct recent_file *file = &writers->files[inode % FILES];
    return inode && file->inode == inode ? file->command : NULL;
}

/* The answer that needs no waiting, or NULL. */
static struct step *recall(struct writers *writers, pid_t thread, uint64_t inode, enum touch touch)
{
    int64_t now = clock_steady();
    LOCKED(&writers->lock);
    const struct known_thread *known = &writers->threads[thread % THREADS];
    struct command *command = thread ? NULL : last_to_touch(writers, inode);
    if (!command && known->id == thread && now < known->until) {
        if (known->claimed)
            return step_ref(known->claimed);
        command = known->command;
    }
    /* A shell's child may have become the command since. */
    if (!goes_on(writers, command, now) ||
        (thread && command->caller.is_shell && !caller_is_still(thread, command->caller.name)))
        return NULL;
    return record(writers, command, inode, touch, now);
}

static struct step *find_claim(const struct writers *writers, const struct lineage *lineage)
{
    for (size_t i = 0; i < lineage->count; i++)
        for (size_t k = writers->claims.count; k-- > 0;) {
            const struct claim *claim = &writers->claims.items[k];
            if (claim->pid == lineage->items[i].pid && (i == 0 || claim->descendants))
                return claim->step;
        }
    return NULL;
}

/* In `command > file` the shell makes the file, before or after it forks. That is the command's. */
static struct step *adopt_redirection(struct command *own, const struct caller *caller,
                                      struct command *opener)
{
    if (own->caller.started == caller->started && own->caller.is_shell && own->only_opened)
        opener = own;
    if (!opener || !opener->caller.is_shell || !opener->only_opened)
        return NULL;
    return TAKE(opener->step);
}

struct sighting {
    pid_t thread;
    uint64_t inode;
    enum touch touch;
    struct lineage lineage;
    struct caller caller;
    struct buf label; /* empty until it is needed */
};

static struct command *begin_command(struct writers *writers, const struct sighting *seen,
                                     int64_t now)
{
    if (writers->commands.count >= writers->prune_at)
        prune(writers, now - PAUSE);
    struct command *command = command_at(idmap_find(&writers->commands, seen->caller.pid + 1));
    if (!command)
        command = xcalloc(1, sizeof *command);
    struct step *step =
        seen->caller.is_shell
            ? NULL
            : adopt_redirection(command, &seen->caller, last_to_touch(writers, seen->inode));
    if (step)
        step_relabel(writers->volume, step, seen->label.data);
    else
        step = step_new(writers->workspace, "", seen->label.data, seen->caller.pid);
    step_drop(&command->step);
    *command = (struct command){ seen->caller, step, now, .only_opened = true };
    set_command(&writers->commands, command);
    return command;
}

/* NULL if a step has to begin, and there is no label for it yet. */
static struct step *assign(struct writers *writers, const struct sighting *seen)
{
    int64_t now = clock_steady();
    LOCKED(&writers->lock);
    struct known_thread known = { seen->thread, now + TRUST,
                                  .claimed = find_claim(writers, &seen->lineage) };
    if (!known.claimed) {
        struct command *command = command_at(idmap_find(&writers->commands, seen->caller.pid + 1));
        bool same =
            goes_on(writers, command, now) && command->caller.started == seen->caller.started &&
            (!command->caller.is_shell || text_equal(command->caller.name, seen->caller.name));
        if (!same && !seen->label.len)
            return NULL;
        known.command = same ? command : begin_command(writers, seen, now);
    }
    writers->threads[seen->thread % THREADS] = known;
    return known.claimed ? step_ref(known.claimed)
                         : record(writers, known.command, seen->inode, seen->touch, now);
}

static bool claims_descendants(struct writers *writers)
{
    LOCKED(&writers->lock);
    VEC_EACH (claim, &writers->claims)
        if (claim->descendants)
            return true;
    return false;
}

struct step *writers_step(struct writers *writers, pid_t thread, uint64_t inode, enum touch touch)
{
    struct step *step = recall(writers, thread, inode, touch);
    if (step)
        return step;
    struct sighting seen = { thread, inode, touch };
    thread_may_block();
    if (thread)
        lineage_read(thread, claims_descendants(writers), &seen.lineage);
    if (seen.lineage.count)
        seen.caller = *lineage_command(&seen.lineage);
    step = assign(writers, &seen);
    if (step)
        return step;
    if (seen.lineage.count)
        read_label(writers, &seen.caller, &seen.label);
    if (!seen.label.len)
        buf_puts(&seen.label, thread || !inode ? UNKNOWN_WRITER : MAPPED_WRITER);
    step = assign(writers, &seen);
    buf_drop(&seen.label);
    return step;
}

void writers_made(struct writers *writers, struct step *step, uint64_t inode)
{
    LOCKED(&writers->lock);
    if (writers->latest && writers->latest->step == step)
        writers->files[inode % FILES] = (struct recent_file){ inode, writers->latest };
}

struct step *writers_claim(struct writers *writers, pid_t pid, bool descendants, const char *kind,
                           const char *command)
{
    AUTO(buf) struct buf label = { 0 };
    buf_puts(&label, command);
    finish_label(writers, &label);
    struct step *step = step_new(writers->workspace, kind, buf_text(&label), pid);
    LOCKED(&writers->lock);
    VEC_PUSH(&writers->claims, (struct claim){ pid, descendants, step });
    prune(writers, INT64_MAX);
    return step;
}

void writers_release(struct writers *writers, struct step *step)
{
    LOCKED(&writers->lock);
    size_t kept = 0;
    VEC_EACH (claim, &writers->claims)
        if (claim->step != step)
            writers->claims.items[kept++] = *claim;
    writers->claims.count = kept;
    prune(writers, INT64_MAX);
    step_unref(step);
}

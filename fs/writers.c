#include <inttypes.h>

#include "fs/wrappers.h"
#include "fs/writers_state.h"
#include "util/error.h"
#include "util/proc.h"
#include "util/text.h"

#define PAUSE (5 * SECOND)
/* For how long a thread's id is taken to mean the same thread. */
#define TRUST SECOND
#define UNKNOWN_WRITER "(a process that could not be identified)"
#define MAPPED_WRITER "(writes through mmap)"

enum {
    LABEL_MAX = 4096,
    COMMANDS_FEW = 64,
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

void writers_add_command(struct writers *writers, struct command *command)
{
    set_command(&writers->commands, command);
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
            steps_memo_forget(writers, command);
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
    prune(writers, INT64_MAX);
    open_marks_drop(&writers->marks);
    VEC_FREE(&writers->claims, claim, step_unref(claim->step));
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

/* `inside` gets the command that a wrapper holds. */
static void read_label(struct writers *writers, const struct caller *caller, struct buf *label,
                       struct buf *inside)
{
    AUTO(strings) struct strings arguments = { 0 };
    caller_arguments(caller, &arguments);
    AUTO(mem) char *wrapped = wrapper_command(&arguments);
    if (wrapped) {
        buf_puts(inside, wrapped);
        finish_label(writers, inside);
    }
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
    command->writer = thread ?: command->writer;
    return record(writers, command, inode, touch, now);
}

/* A mark says more than that a write is some run's. */
static struct step *find_claim(const struct writers *writers, const struct lineage *lineage,
                               bool marked)
{
    for (size_t i = 0; i < lineage->count; i++)
        for (size_t k = writers->claims.count; k-- > 0;) {
            const struct claim *claim = &writers->claims.items[k];
            bool is_gone = claim->is_orphan && claim->started != lineage->items[i].started;
            if (claim->pid == lineage->items[i].pid && !is_gone &&
                (i == 0 || (claim->descendants && !marked)))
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
    if (!opener || !opener->caller.is_shell || !opener->only_opened || opener->is_marked)
        return NULL;
    return TAKE(opener->step);
}

struct sighting {
    pid_t thread;
    struct target target;
    enum touch touch;
    struct lineage lineage;
    struct caller caller;
    struct strings commands;  /* for marks_find */
    struct buf label, inside; /* empty until they are needed */
};

static void sighting_drop(struct sighting *seen)
{
    strings_drop(&seen->commands);
    buf_drop(&seen->label);
    buf_drop(&seen->inside);
}

static void remark(struct writers *writers, struct step *step, const char *kind, const char *text)
{
    AUTO(mem) char *whole = xformat("%s%s", kind, text);
    step_remark(writers->volume, step, whole);
}

static void remark_turn(struct writers *writers, struct step *step, uint64_t turn)
{
    AUTO(mem) char *number = xformat("%" PRIu64, turn);
    remark(writers, step, REMARK_TURN, number);
}

struct step *writers_new_step(struct writers *writers, const char *kind, const char *label,
                              pid_t pid, uint64_t turn)
{
    struct step *step = step_new(writers->workspace, kind, label, pid);
    if (turn)
        remark_turn(writers, step, turn);
    return step;
}

static struct step *join_mark(struct writers *writers, const struct sighting *seen,
                              const struct marks_found *found)
{
    struct open_mark *mark = found->mark;
    if (!mark->step) {
        mark->step = writers_new_step(writers, "", mark->text, seen->caller.pid, found->turn);
        mark->is_saved = false;
    }
    remark(writers, mark->step, REMARK_RAN, seen->label.data);
    return step_ref(mark->step);
}

static struct step *begin_own_step(struct writers *writers, const struct sighting *seen,
                                   struct command *earlier, uint64_t turn)
{
    struct step *step =
        seen->caller.is_shell
            ? NULL
            : adopt_redirection(earlier, &seen->caller, last_to_touch(writers, seen->target.inode));
    if (step)
        step_relabel(writers->volume, step, seen->label.data);
    else
        step = writers_new_step(writers, "", seen->label.data, seen->caller.pid, turn);
    if (seen->inside.len)
        remark(writers, step, REMARK_INSIDE, seen->inside.data);
    return step;
}

static struct command *begin_command(struct writers *writers, const struct sighting *seen,
                                     const struct marks_found *found, int64_t now)
{
    if (writers->commands.count >= writers->prune_at)
        prune(writers, now - PAUSE);
    struct command *command = command_at(idmap_find(&writers->commands, seen->caller.pid + 1));
    if (!command)
        command = xcalloc(1, sizeof *command);
    struct step *step = found->mark ? join_mark(writers, seen, found)
                                    : begin_own_step(writers, seen, command, found->turn);
    steps_memo_forget(writers, command);
    step_drop(&command->step);
    *command = (struct command){
        seen->caller, step, now, .only_opened = true, .is_marked = found->mark, .turn = found->turn
    };
    set_command(&writers->commands, command);
    return command;
}

static bool is_same(const struct command *command, const struct sighting *seen,
                    const struct marks_found *found)
{
    return command->caller.started == seen->caller.started &&
           (!command->caller.is_shell || text_equal(command->caller.name, seen->caller.name)) &&
           (found->mark ? command->step == found->mark->step
                        : !command->is_marked && command->turn == found->turn);
}

/* NULL if a step has to begin, and there is no label for it yet. */
static struct step *assign(struct writers *writers, struct sighting *seen)
{
    int64_t now = clock_steady();
    LOCKED(&writers->lock);
    struct marks_found found =
        marks_find(&writers->marks, &seen->lineage, &seen->commands, &seen->target);
    /* What a marking agent starts is a command of its own, even in the agent's process group. */
    if (seen->lineage.count && !seen->label.len)
        seen->caller = *lineage_command(&seen->lineage, found.below ?: LINEAGE_MAX);
    struct known_thread known = { seen->thread, found.by_target ? now : now + TRUST,
                                  .claimed = find_claim(writers, &seen->lineage, found.mark) };
    if (!known.claimed) {
        struct command *command = command_at(idmap_find(&writers->commands, seen->caller.pid + 1));
        bool same = goes_on(writers, command, now) && is_same(command, seen, &found);
        if (!same && !seen->label.len)
            return NULL;
        known.command = same ? command : begin_command(writers, seen, &found, now);
        known.command->writer = seen->thread;
    }
    writers->threads[seen->thread % THREADS] = known;
    return known.claimed ? step_ref(known.claimed)
                         : record(writers, known.command, seen->target.inode, seen->touch, now);
}

/* Whether more of a writer's ancestors count than those in its process group. */
static bool needs_ancestors(struct writers *writers, bool *and_commands)
{
    LOCKED(&writers->lock);
    *and_commands = marks_overlap(&writers->marks);
    VEC_EACH (claim, &writers->claims)
        if (claim->descendants)
            return true;
    return writers->marks.count;
}

struct step *writers_step(struct writers *writers, pid_t thread, struct target target,
                          enum touch touch)
{
    struct step *step = recall(writers, thread, target.inode, touch);
    if (step)
        return step;
    AUTO(sighting) struct sighting seen = { thread, target, touch };
    bool overlap = false;
    thread_may_block();
    if (thread)
        lineage_read(thread, needs_ancestors(writers, &overlap), &seen.lineage);
    if (overlap)
        marks_read_commands(&seen.lineage, &seen.commands);
    step = assign(writers, &seen);
    if (step)
        return step;
    if (seen.lineage.count)
        read_label(writers, &seen.caller, &seen.label, &seen.inside);
    if (!seen.label.len)
        buf_puts(&seen.label, thread || !target.inode ? UNKNOWN_WRITER : MAPPED_WRITER);
    return assign(writers, &seen);
}

void writers_made(struct writers *writers, struct step *step, uint64_t inode)
{
    LOCKED(&writers->lock);
    if (writers->latest && writers->latest->step == step)
        writers->files[inode % FILES] = (struct recent_file){ inode, writers->latest };
    VEC_EACH (mark, &writers->marks)
        if ((*mark)->step == step)
            (*mark)->made = inode;
}

struct suspect {
    pid_t command, writer;
};

struct suspects {
    struct suspect *items;
    size_t count, room;
};

/* Those whose steps go on, and are their own. */
static void list_unmarked(struct writers *writers, struct suspects *out)
{
    int64_t now = clock_steady();
    LOCKED(&writers->lock);
    for (size_t i = 0; i < writers->commands.room; i++) {
        const struct idmap_slot *slot = &writers->commands.slots[i];
        const struct command *command = command_at(slot->key ? &slot->value : NULL);
        if (goes_on(writers, command, now) && !command->is_marked && command->writer)
            VEC_PUSH(out, (struct suspect){ command->caller.pid, command->writer });
    }
}

void writers_split(struct writers *writers, uint16_t port)
{
    AUTO(vec) struct suspects suspects = { 0 };
    list_unmarked(writers, &suspects);
    VEC_EACH (suspect, &suspects) {
        /* The thread that wrote may have ended. */
        if (!caller_has_port(suspect->writer, port) &&
            (suspect->writer == suspect->command || !caller_has_port(suspect->command, port)))
            continue;
        LOCKED(&writers->lock);
        struct command *command = command_at(idmap_find(&writers->commands, suspect->command + 1));
        if (command && !command->is_marked) {
            command->last_write -= PAUSE;
            steps_memo_forget(writers, command);
        }
    }
}

int writers_mark(struct writers *writers, const struct step_mark *given, pid_t caller,
                 pid_t sandbox, const char *mount)
{
    AUTO(open_mark) struct open_mark *mark = NULL;
    AUTO(buf) struct buf text = { 0 };
    TRY(open_mark_new(writers->volume, given, caller, sandbox, mount, &mark));
    buf_puts(&text, given->text);
    if (text.len)
        finish_label(writers, &text);
    mark->text = xstrdup(buf_text(&text));
    if (given->kind == MARK_TURN)
        TRY(turn_begin(writers, mark));
    LOCKED(&writers->lock);
    marks_end(&writers->marks, given->kind, mark);
    if (given->kind == MARK_BEGIN || given->kind == MARK_TURN)
        marks_add(&writers->marks, TAKE(mark));
    steps_memo_save_marks(writers);
    memset(writers->threads, 0, sizeof writers->threads);
    return 0;
}

static struct step *adopt_orphan(struct writers *writers, const struct claim *wanted)
{
    VEC_EACH (claim, &writers->claims) {
        if (claim->is_orphan && claim->pid == wanted->pid && claim->started == wanted->started &&
            text_equal(step_kind(claim->step), step_kind(wanted->step)) &&
            text_equal(step_command(claim->step), step_command(wanted->step))) {
            claim->is_orphan = false;
            return claim->step;
        }
    }
    return NULL;
}

struct step *writers_claim(struct writers *writers, pid_t pid, bool descendants, const char *kind,
                           const char *command)
{
    AUTO(buf) struct buf label = { 0 };
    struct proc_stat process;
    buf_puts(&label, command);
    finish_label(writers, &label);
    AUTO(step) struct step *step = step_new(writers->workspace, kind, buf_text(&label), pid);
    struct claim claim = { pid, proc_stat(pid, &process) ? process.started : 0, descendants, step };
    LOCKED(&writers->lock);
    struct step *earlier = adopt_orphan(writers, &claim);
    if (earlier)
        return earlier;
    VEC_PUSH(&writers->claims, claim);
    VEC_EACH (mark, &writers->marks)
        if ((*mark)->turn && (*mark)->scope.items->pid == pid && text_equal(kind, STEP_FAR))
            remark_turn(writers, step, (*mark)->turn);
    /* A step that went on across an undo could not be taken back by itself. */
    VEC_EACH (mark, &writers->marks)
        if ((*mark)->step && !descendants && !text_equal(kind, "network"))
            step_unref(TAKE((*mark)->step));
    prune(writers, INT64_MAX);
    steps_memo_save_marks(writers);
    steps_memo_save_claims(writers);
    return TAKE(step);
}

void writers_release(struct writers *writers, struct step *step)
{
    LOCKED(&writers->lock);
    size_t kept = 0;
    VEC_EACH (claim, &writers->claims)
        if (claim->step != step)
            writers->claims.items[kept++] = *claim;
    writers->claims.count = kept;
    steps_memo_save_claims(writers);
    prune(writers, INT64_MAX);
    step_unref(step);
}

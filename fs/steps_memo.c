/* The steps that are open in a mount, in its memo, so that a successor of the daemon goes on with
 * them. A step gets its number with its first change, and is saved just after. If the daemon dies
 * in between, the rest of the command is a step of its own. */
#include "fs/memo.h"
#include "fs/writers_state.h"
#include "util/proc.h"

static void put_caller(struct buf *out, const struct caller *caller)
{
    const uint64_t numbers[] = { caller->pid,     caller->parent,   caller->group,
                                 caller->started, caller->is_shell, caller->leads_terminal };
    for (size_t i = 0; i < COUNT(numbers); i++)
        wire_put(out, numbers[i]);
    wire_put_text(out, caller->name);
}

static struct caller get_caller(struct wire *in)
{
    struct caller caller = { .pid = (pid_t)wire_get(in) };
    caller.parent = (pid_t)wire_get(in);
    caller.group = (pid_t)wire_get(in);
    caller.started = wire_get(in);
    caller.is_shell = wire_get(in);
    caller.leads_terminal = wire_get(in);
    memccpy(caller.name, wire_get_text(in), '\0', sizeof caller.name - 1);
    return caller;
}

static void save_command(struct writers *writers, struct command *command)
{
    AUTO(buf) struct buf record = { 0 };
    put_caller(&record, &command->caller);
    wire_put(&record, command->last_write);
    wire_put(&record, command->turn);
    if (!step_save(writers->volume, command->step, &record))
        return;
    tape_map_set(writers->memo, memo_key(MEMO_COMMAND, command->caller.pid), &record);
    command->saved = command->last_write;
}

static void load_command(struct writers *writers, struct wire in)
{
    struct command *command = xcalloc(1, sizeof *command);
    command->caller = get_caller(&in);
    command->saved = command->last_write = (int64_t)wire_get(&in);
    command->turn = wire_get(&in);
    command->step = step_load(&in);
    writers_add_command(writers, command);
    if (!writers->latest || writers->latest->last_write < command->last_write)
        writers->latest = command;
}

void steps_memo_forget(struct writers *writers, const struct command *command)
{
    if (writers->memo)
        tape_map_set(writers->memo, memo_key(MEMO_COMMAND, command->caller.pid), NULL);
}

static void put_mark(struct writers *writers, struct buf *out, struct open_mark *mark)
{
    wire_put(out, mark->scope.count);
    for (size_t i = 0; i < mark->scope.count; i++)
        put_caller(out, &mark->scope.items[i]);
    const char *const texts[] = { mark->id, mark->text, mark->command, mark->file };
    for (size_t i = 0; i < COUNT(texts); i++)
        wire_put_text(out, texts[i]);
    const uint64_t numbers[] = { mark->turn, mark->dir,  mark->inode,
                                 mark->made, mark->used, mark->step != NULL };
    for (size_t i = 0; i < COUNT(numbers); i++)
        wire_put(out, numbers[i]);
    mark->is_saved = mark->step && step_save(writers->volume, mark->step, out);
}

static char *get_optional(struct wire *in)
{
    const char *text = wire_get_text(in);
    return *text ? xstrdup(text) : NULL;
}

static struct open_mark *get_mark(struct wire *in)
{
    struct open_mark *mark = xcalloc(1, sizeof *mark);
    for (uint64_t left = wire_get(in); left && mark->scope.count < LINEAGE_MAX; left--)
        mark->scope.items[mark->scope.count++] = get_caller(in);
    mark->id = xstrdup(wire_get_text(in));
    mark->text = xstrdup(wire_get_text(in));
    mark->command = get_optional(in);
    mark->file = get_optional(in);
    mark->turn = wire_get(in);
    mark->dir = wire_get(in);
    mark->inode = wire_get(in);
    mark->made = wire_get(in);
    mark->used = (int64_t)wire_get(in);
    mark->step = wire_get(in) ? step_load(in) : NULL;
    return mark;
}

void steps_memo_save_marks(struct writers *writers)
{
    AUTO(buf) struct buf record = { 0 };
    if (!writers->memo)
        return;
    VEC_EACH (mark, &writers->marks)
        put_mark(writers, &record, *mark);
    tape_map_set(writers->memo, memo_key(MEMO_MARKS, 0), &record);
}

static void load_mark(struct writers *writers, struct wire *in)
{
    marks_add(&writers->marks, get_mark(in));
}

void steps_memo_save_claims(struct writers *writers)
{
    AUTO(buf) struct buf record = { 0 };
    if (!writers->memo)
        return;
    VEC_EACH (claim, &writers->claims) {
        wire_put(&record, claim->pid);
        wire_put(&record, claim->started);
        wire_put(&record, claim->descendants);
        claim->is_saved = step_save(writers->volume, claim->step, &record);
    }
    tape_map_set(writers->memo, memo_key(MEMO_CLAIMS, 0), &record);
}

static void load_claim(struct writers *writers, struct wire *in)
{
    struct claim claim = { .pid = (pid_t)wire_get(in), .is_orphan = true };
    claim.started = wire_get(in);
    claim.descendants = wire_get(in);
    AUTO(step) struct step *step = step_load(in);
    struct proc_stat process;
    if (!proc_stat(claim.pid, &process) || process.started != claim.started)
        return;
    claim.step = TAKE(step);
    VEC_PUSH(&writers->claims, claim);
}

static void load_list(struct writers *writers, enum memo_kind kind,
                      void (*load)(struct writers *, struct wire *))
{
    AUTO(buf) struct buf record = { 0 };
    tape_map_get(writers->memo, memo_key(kind, 0), &record);
    for (struct wire in = wire_from(record.data, record.len); in.left;)
        load(writers, &in);
}

void writers_attach(struct writers *writers, struct tape_map *memo)
{
    LOCKED(&writers->lock);
    writers->memo = memo;
    if (!memo)
        return;
    AUTO(vec) struct tape_map_keys keys = { 0 };
    tape_map_list(memo, &keys);
    VEC_EACH (key, &keys) {
        if (*key % MEMO_KINDS != MEMO_COMMAND)
            continue;
        AUTO(buf) struct buf record = { 0 };
        tape_map_get(memo, *key, &record);
        load_command(writers, wire_from(record.data, record.len));
    }
    load_list(writers, MEMO_MARKS, load_mark);
    load_list(writers, MEMO_CLAIMS, load_claim);
    steps_memo_save_marks(writers);
    steps_memo_save_claims(writers);
}

void writers_save(struct writers *writers)
{
    LOCKED(&writers->lock);
    if (!writers->memo)
        return;
    struct command *command = writers->latest;
    if (command && command->step && !command->is_marked &&
        command->last_write - command->saved > SECOND)
        save_command(writers, command);
    VEC_EACH (mark, &writers->marks)
        if (!(*mark)->is_saved && (*mark)->step && step_assigned(writers->volume, (*mark)->step))
            steps_memo_save_marks(writers);
    VEC_EACH (claim, &writers->claims)
        if (!claim->is_saved && step_assigned(writers->volume, claim->step))
            steps_memo_save_claims(writers);
}

/* Steps, as they are written. */
#include "overlay/volume/txn.h"

enum {
    REMARKS_WAITING_MAX = 64
};

/* Its number, command and remarks are under the lock of the volume that it changes. */
struct step {
    atomic_uint refs;
    uint64_t number;
    char *workspace, *kind, *command;
    uint32_t pid;
    struct strings remarks;
};

struct step *step_new(const char *workspace, const char *kind, const char *command, uint32_t pid)
{
    struct step *step = xmalloc(sizeof *step);
    *step = (struct step){ 1, 0, xstrdup(workspace), xstrdup(kind), xstrdup(command), pid };
    return step;
}

struct step *step_ref(struct step *step)
{
    step->refs++;
    return step;
}

void step_unref(struct step *step)
{
    if (--step->refs)
        return;
    free(step->workspace);
    free(step->kind);
    free(step->command);
    strings_drop(&step->remarks);
    free(step);
}

const char *step_kind(const struct step *step)
{
    return step->kind;
}

const char *step_command(const struct step *step)
{
    return step->command;
}

uint64_t step_save(struct volume *volume, struct step *step, struct buf *out)
{
    LOCKED(&volume->lock);
    wire_put_text(out, step->workspace);
    wire_put_text(out, step->kind);
    wire_put_text(out, step->command);
    wire_put(out, step->pid);
    wire_put(out, step->number);
    wire_put_strings(out, &step->remarks);
    return step->number;
}

struct step *step_load(struct wire *in)
{
    const char *workspace = wire_get_text(in), *kind = wire_get_text(in);
    const char *command = wire_get_text(in);
    struct step *step = step_new(workspace, kind, command, wire_get(in));
    step->number = wire_get(in);
    wire_get_strings(in, &step->remarks);
    return step;
}

static void journal_step(struct volume *volume, const struct step *step)
{
    journal_add_step(volume->store->journal,
                     &(struct step_row){ volume->id, step->number, step->workspace, step->kind,
                                         step->command, step->pid });
}

int64_t step_number(struct volume *volume, struct step *step)
{
    assert_locked(&volume->lock);
    if (step && !step->number) {
        step->number = ++volume->last_step;
        journal_step(volume, step);
    }
    return step ? (int64_t)step->number : 0;
}

uint64_t step_assigned(struct volume *volume, struct step *step)
{
    LOCKED(&volume->lock);
    return step->number;
}

void step_relabel(struct volume *volume, struct step *step, const char *command)
{
    LOCKED(&volume->lock);
    free(step->command);
    step->command = xstrdup(command);
    if (step->number)
        journal_step(volume, step);
}

void step_remark(struct volume *volume, struct step *step, const char *text)
{
    LOCKED(&volume->lock);
    /* So many wait only while every change fails. */
    if (step->remarks.count == REMARKS_WAITING_MAX)
        free(step->remarks.items[--step->remarks.count]);
    strings_adopt(&step->remarks, xformat(REMARK_SIGN "%s", text));
}

void step_put_remarks(struct volume *volume, struct step *step, struct row row)
{
    assert_locked(&volume->lock);
    if (!step->remarks.count)
        return;
    row.op = OP_NOTE;
    row.from = "";
    row.effect = (struct value){ (const uint8_t *)"", 0 };
    VEC_EACH (remark, &step->remarks) {
        row.path = *remark;
        volume->moment = journal_append(volume->store->journal, &row, 1, 0, NULL, NULL);
    }
    volume->joinable = false;
    strings_drop(&step->remarks);
    step->remarks = (struct strings){ 0 };
}

int history_record(struct volume *volume, const struct actor *actor, enum event_kind event,
                   const char *text)
{
    AUTO(txn) struct txn txn = { 0 };
    TRY(txn_enter(&txn, volume, actor, TXN_SMALL));
    TRY(txn_lock(&txn, 0));
    txn_name(&txn, ROOT_INODE, text);
    txn_commit(&txn, event == EVENT_REFUSED ? OP_REFUSED : OP_REQUEST, NULL);
    return 0;
}

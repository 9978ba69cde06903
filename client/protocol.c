#include "client/protocol.h"

#define CODE_NUMBER(codec, number) \
    ((codec).in ? (void)((number) = wire_get((codec).in)) : wire_put((codec).out, number))

/* Codes each item of a list. A reader appends one while `more` holds. */
#define CODE_LIST(codec, list, code_item, more) \
    for (size_t i = 0; (codec).in ? !(codec).in->bad && (more) : i < (list)->count; i++) { \
        if ((codec).in) \
            VEC_PUSH(list, (__typeof__(*(list)->items)){ 0 }); \
        code_item(codec, &(list)->items[(codec).in ? (list)->count - 1 : i]); \
    }

static void code_signed(struct codec codec, int64_t *number)
{
    if (codec.in)
        *number = wire_get_signed(codec.in);
    else
        wire_put_signed(codec.out, *number);
}

static void code_number(struct codec codec, uint64_t *number)
{
    CODE_NUMBER(codec, *number);
}

static void code_text(struct codec codec, char **text)
{
    if (codec.in)
        *text = xstrdup(wire_get_text(codec.in));
    else
        wire_put_text(codec.out, *text);
}

static void code_attr(struct codec codec, struct attr *attr)
{
    if (codec.in)
        attr_get(codec.in, attr);
    else
        attr_put(codec.out, attr);
}

void code_strings(struct codec codec, struct strings *list)
{
    if (codec.in)
        wire_get_strings(codec.in, list);
    else
        wire_put_strings(codec.out, list);
}

void code_workspace(struct codec codec, struct workspace *workspace)
{
    if (codec.in)
        *workspace = (struct workspace){ 0 };
    code_text(codec, &workspace->name);
    code_text(codec, &workspace->parent);
    code_text(codec, &workspace->worktree);
    code_text(codec, &workspace->path);
    CODE_NUMBER(codec, workspace->id);
    code_signed(codec, &workspace->created);
    CODE_NUMBER(codec, workspace->size);
    CODE_NUMBER(codec, workspace->mounted);
    CODE_NUMBER(codec, workspace->read_only);
    code_strings(codec, &workspace->writable);
}

static void code_snapshot(struct codec codec, struct snapshot *snapshot)
{
    code_text(codec, &snapshot->label);
    CODE_NUMBER(codec, snapshot->moment);
    CODE_NUMBER(codec, snapshot->step);
}

static void code_op(struct codec codec, struct history_op *op)
{
    CODE_NUMBER(codec, op->row);
    code_signed(codec, &op->time);
    code_text(codec, &op->op);
    code_text(codec, &op->path);
    code_text(codec, &op->from);
    CODE_NUMBER(codec, op->pid);
}

static void code_step(struct codec codec, struct history_step *step)
{
    uint64_t count = step->ops.count;
    CODE_NUMBER(codec, step->number);
    code_text(codec, &step->kind);
    code_text(codec, &step->command);
    CODE_NUMBER(codec, step->pid);
    CODE_NUMBER(codec, count);
    CODE_LIST(codec, &step->ops, code_op, step->ops.count < count)
}

static void code_fault(struct codec codec, struct fault *fault)
{
    code_text(codec, &fault->workspace);
    code_text(codec, &fault->path);
    code_text(codec, &fault->text);
}

static void code_entry(struct codec codec, struct entry *entry)
{
    code_text(codec, &entry->name);
    code_attr(codec, &entry->attr);
}

static void code_change(struct codec codec, struct change *change)
{
    code_text(codec, &change->path);
    code_attr(codec, &change->before);
    code_attr(codec, &change->after);
    CODE_NUMBER(codec, change->unsure);
}

#define DEFINE_LIST_CODE(type, code_item) \
    void code_##type(struct codec codec, struct type *list) \
    { \
        CODE_LIST(codec, list, code_item, codec.in->left) \
    }

DEFINE_LIST_CODE(numbers, code_number)
DEFINE_LIST_CODE(workspaces, code_workspace)
DEFINE_LIST_CODE(snapshots, code_snapshot)
DEFINE_LIST_CODE(history, code_step)
DEFINE_LIST_CODE(faults, code_fault)
DEFINE_LIST_CODE(entries, code_entry)
DEFINE_LIST_CODE(changes, code_change)

#include "client/protocol.h"

void put_workspace(struct buf *out, const struct workspace *workspace)
{
    wire_put_text(out, workspace->name);
    wire_put_text(out, workspace->parent);
    wire_put_text(out, workspace->worktree);
    wire_put_text(out, workspace->path);
    wire_put(out, workspace->id);
    wire_put_signed(out, workspace->created);
    wire_put(out, workspace->size);
    wire_put(out, workspace->mounted);
    wire_put(out, workspace->read_only);
    wire_put_strings(out, &workspace->writable);
}

void get_workspace(struct wire *in, struct workspace *out)
{
    *out = (struct workspace){ 0 };
    out->name = xstrdup(wire_get_text(in));
    out->parent = xstrdup(wire_get_text(in));
    out->worktree = xstrdup(wire_get_text(in));
    out->path = xstrdup(wire_get_text(in));
    out->id = wire_get(in);
    out->created = wire_get_signed(in);
    out->size = wire_get(in);
    out->mounted = wire_get(in);
    out->read_only = wire_get(in);
    wire_get_strings(in, &out->writable);
}

void put_history(struct buf *out, const struct history *history)
{
    VEC_EACH (step, history) {
        wire_put(out, step->number);
        wire_put_text(out, step->kind);
        wire_put_text(out, step->command);
        wire_put(out, step->pid);
        wire_put(out, step->ops.count);
        VEC_EACH (op, &step->ops) {
            wire_put(out, op->row);
            wire_put_signed(out, op->time);
            wire_put_text(out, op->op);
            wire_put_text(out, op->path);
            wire_put_text(out, op->from);
        }
    }
}

void get_history(struct wire *in, struct history *out)
{
    while (in->left) {
        struct history_step step = { .number = wire_get(in) };
        step.kind = xstrdup(wire_get_text(in));
        step.command = xstrdup(wire_get_text(in));
        step.pid = wire_get(in);
        for (uint64_t count = wire_get(in); count && !in->bad; count--) {
            struct history_op op = { .row = wire_get(in) };
            op.time = wire_get_signed(in);
            op.op = xstrdup(wire_get_text(in));
            op.path = xstrdup(wire_get_text(in));
            op.from = xstrdup(wire_get_text(in));
            VEC_PUSH(&step.ops, op);
        }
        VEC_PUSH(out, step);
    }
}

#include "sandbox/link/control.h"

#include "util/error.h"
#include "util/wire.h"

static int check(const struct wire *in)
{
    return in->bad ? fail(EPROTO, "it sent a message that is cut short") : 0;
}

void far_greeting_encode(const struct far_greeting *greeting, struct buf *out)
{
    wire_put_text(out, greeting->run_id);
    wire_put(out, greeting->resumes);
    wire_put(out, greeting->confinement);
    wire_put_text(out, greeting->top);
    wire_put(out, greeting->has_top);
    wire_put(out, greeting->patience);
    wire_put(out, greeting->limits.memory);
    wire_put(out, greeting->limits.millicpus);
    wire_put(out, greeting->limits.pids);
}

int far_greeting_decode(const struct buf *bytes, struct far_greeting *out)
{
    struct wire in = wire_from(bytes->data, bytes->len);
    out->run_id = wire_get_text(&in);
    out->resumes = wire_get(&in);
    out->confinement = wire_get(&in);
    out->top = wire_get_text(&in);
    out->has_top = wire_get(&in);
    out->patience = wire_get(&in);
    out->limits.memory = wire_get(&in);
    out->limits.millicpus = wire_get(&in);
    out->limits.pids = wire_get(&in);
    return check(&in);
}

void far_setup_encode(const struct far_setup *setup, struct buf *out)
{
    wire_put_bytes(out, buf_text(&setup->filter), setup->filter.len);
    wire_put(out, setup->has_terminal);
    for (size_t i = 0; i < COUNT(setup->is_terminal); i++)
        wire_put(out, setup->is_terminal[i]);
    wire_put(out, setup->joins_outputs);
    wire_put_bytes(out, &setup->modes, sizeof setup->modes);
    wire_put(out, setup->checks_callers);
    wire_put_text(out, setup->home);
    wire_put_strings(out, &setup->home_roots);
    wire_put(out, setup->doors.count);
    VEC_EACH (door, &setup->doors) {
        wire_put(out, door->port);
        wire_put_text(out, door->path);
    }
    wire_put(out, setup->files.count);
    VEC_EACH (file, &setup->files) {
        wire_put_text(out, file->path);
        wire_put_bytes(out, file->data, file->len);
    }
}

int far_setup_decode(const struct buf *bytes, struct far_setup *out)
{
    struct wire in = wire_from(bytes->data, bytes->len);
    size_t len;
    const void *data = wire_get_bytes(&in, &len);
    buf_add(&out->filter, data, len);
    out->has_terminal = wire_get(&in);
    for (size_t i = 0; i < COUNT(out->is_terminal); i++)
        out->is_terminal[i] = wire_get(&in);
    out->joins_outputs = wire_get(&in);
    data = wire_get_bytes(&in, &len);
    memcpy(&out->modes, data, MIN(len, sizeof out->modes));
    out->checks_callers = wire_get(&in);
    out->home = wire_get_text(&in);
    wire_get_strings(&in, &out->home_roots);
    for (uint64_t left = wire_get(&in); left && !in.bad; left--) {
        struct far_door door = { wire_get(&in) };
        door.path = wire_get_text(&in);
        VEC_PUSH(&out->doors, door);
    }
    for (uint64_t left = wire_get(&in); left && !in.bad; left--) {
        struct far_file file = { wire_get_text(&in) };
        file.data = wire_get_bytes(&in, &file.len);
        VEC_PUSH(&out->files, file);
    }
    return check(&in);
}

void far_setup_drop(struct far_setup *setup)
{
    buf_drop(&setup->filter);
    strings_drop(&setup->home_roots);
    free(setup->doors.items);
    free(setup->files.items);
}

void far_report_encode(const struct far_report *report, struct buf *out)
{
    wire_put_text(out, report->top);
    wire_put_text(out, report->own);
    wire_put(out, report->is_confined);
    wire_put(out, report->ports.count);
    VEC_EACH (port, &report->ports)
        wire_put(out, *port);
    wire_put_strings(out, &report->env);
}

int far_report_decode(const struct buf *bytes, struct far_report *out)
{
    struct wire in = wire_from(bytes->data, bytes->len);
    out->top = wire_get_text(&in);
    out->own = wire_get_text(&in);
    out->is_confined = wire_get(&in);
    for (uint64_t left = wire_get(&in); left && !in.bad; left--)
        VEC_PUSH(&out->ports, wire_get(&in));
    wire_get_strings(&in, &out->env);
    return check(&in);
}

void far_report_drop(struct far_report *report)
{
    numbers_drop(&report->ports);
    strings_drop(&report->env);
}

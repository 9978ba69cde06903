#include "fs/index_wait.h"

#include "util/stand_in_names.h"
#include "util/text.h"
#include "util/thread.h"

#define INDEX_LOCK "index.lock"

static bool is_listed(struct volume *volume, const char *name)
{
    AUTO(buf) struct buf names = { 0 }, sought = { 0 };
    if (volume_note(volume, NOTE_STAND_IN_NAMES, &names) < 0 || !names.len)
        return false;
    buf_printf(&sought, "%c%s%c", '\0', name, '\0');
    return memmem(names.data, names.len, sought.data, sought.len);
}

void index_wait_made(struct index_wait *wait, struct volume *volume, const char *name,
                     uint64_t inode)
{
    if (text_equal(name, INDEX_LOCK))
        wait->lock = inode;
    else if (wait->lock && is_listed(volume, name))
        wait->file = inode;
}

void index_wait_unnamed(struct index_wait *wait, const char *name)
{
    if (text_equal(name, INDEX_LOCK))
        wait->lock = 0;
}

void index_wait_write(struct index_wait *wait, struct volume *volume, uint64_t inode)
{
    uint64_t file = inode == wait->lock ? atomic_exchange(&wait->file, 0) : 0;
    struct attr attr;
    if (!file || volume_stat(volume, file, &attr) < 0)
        return;
    thread_may_block();
    second_await_end(attr.mtime.tv_sec);
}

#include "fs/index_wait.h"

#include "util/stand_in_names.h"
#include "util/text.h"
#include "util/thread.h"

#define INDEX_LOCK "index.lock"

void index_wait_init(struct index_wait *wait, struct tape_map *memo)
{
    wait->memo = memo;
    wait->lock = tape_map_number(memo, memo_key(MEMO_INDEX_LOCK, 0));
    wait->file = tape_map_number(memo, memo_key(MEMO_INDEX_FILE, 0));
}

static void set(struct index_wait *wait, enum memo_kind which, uint64_t inode)
{
    *(which == MEMO_INDEX_LOCK ? &wait->lock : &wait->file) = inode;
    tape_map_set_number(wait->memo, memo_key(which, 0), inode);
}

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
        set(wait, MEMO_INDEX_LOCK, inode);
    else if (wait->lock && is_listed(volume, name))
        set(wait, MEMO_INDEX_FILE, inode);
}

void index_wait_unnamed(struct index_wait *wait, const char *name)
{
    if (text_equal(name, INDEX_LOCK))
        set(wait, MEMO_INDEX_LOCK, 0);
}

void index_wait_write(struct index_wait *wait, struct volume *volume, uint64_t inode)
{
    uint64_t file = inode == wait->lock ? wait->file : 0;
    struct attr attr;
    if (!file)
        return;
    thread_may_block();
    if (volume_stat(volume, file, &attr) == 0)
        second_await_end(attr.mtime.tv_sec);
    set(wait, MEMO_INDEX_FILE, 0);
}

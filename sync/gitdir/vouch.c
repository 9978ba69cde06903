#include "sync/gitdir/vouch.h"

#include <fcntl.h>

#include "client/view_ops.h"
#include "secrets/rules/rules.h"
#include "sync/gitdir/gitdir.h"
#include "sync/gitdir/update_gitdir.h"
#include "sync/gitdir/write.h"
#include "sync/model/scan_notes.h"
#include "util/error.h"
#include "util/io.h"
#include "util/stand_in_names.h"
#include "util/text.h"

struct vouching {
    struct gitdir_writer writer;
    struct inherited_scan inherited;
    struct scan_report report;
};

static void vouching_drop(struct vouching *job)
{
    fd_drop(&job->writer.mount);
    inherited_scan_drop(&job->inherited);
    scan_report_drop(&job->report);
}

/* 1 if the file is the stand-in of the entry's blob, and the entry does not say so. */
static int lacks_stat(const struct vouching *job, const char *path, const struct dircache *given,
                      const struct dircache *index, const struct dircache_entry *entry,
                      struct attr *attr)
{
    struct attr scanned;
    struct oid id = dircache_oid(index, entry), given_id = dircache_find_oid(given, entry->path);
    TRY(view_probe_file(job->inherited.scan, path, &scanned));
    TRY(view_probe_file(job->writer.live, path, attr));
    if (!attr->inode || scanned.marks & MARK_DIRTY || dircache_stage(entry) ||
        !oid_equal(&id, &given_id) ||
        (dircache_matches(index, entry, attr) && attr->mtime.tv_sec < index->written.tv_sec))
        return 0;
    return view_same_at(job->inherited.scan, job->writer.live, path);
}

static int vouch_in(const struct vouching *job, const struct scan_layout_checkout *checkout)
{
    AUTO(mem) char *path = path_join(checkout->prefix, ".git");
    AUTO(dircache) struct dircache given = { 0 };
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(vec) struct dircache_vouchers vouchers = { 0 };
    TRY(gitdir_index(&(struct gitdir){ job->inherited.scan, path }, checkout->id_len, &given));
    TRY(gitdir_index(&(struct gitdir){ job->writer.live, path }, checkout->id_len, &index));
    VEC_EACH (finding, &job->report) {
        if (!scan_finding_is_in_git(finding) ||
            layout_owner(&job->inherited.layout, finding->path) != checkout)
            continue;
        struct dircache_voucher voucher = { dircache_find(
            &index, path_under(finding->path, checkout->prefix)) };
        int lacks =
            voucher.entry && !index.indirect
                ? lacks_stat(job, finding->path, &given, &index, voucher.entry, &voucher.attr)
                : 0;
        TRY(lacks);
        if (lacks)
            VEC_PUSH(&vouchers, voucher);
    }
    if (!vouchers.count)
        return 0;
    AUTO(mem) char *file = path_join(path, "index");
    AUTO(gitdir_lock) struct gitdir_lock lock = { 0 };
    AUTO(buf) struct buf bytes = { 0 };
    TRY(gitdir_lock_take(&job->writer, file, &lock));
    dircache_forget_racy(&index);
    dircache_vouch(&vouchers);
    TRY(dircache_encode(&index, NULL, NULL, &bytes));
    return gitdir_lock_commit(&lock, &bytes);
}

int gitdir_vouch(const char *mount, struct view *live)
{
    AUTO(vouching) struct vouching job = { { -1, live, live } };
    AUTO(buf) struct buf names = { 0 };
    TRY(view_probe_note(live, NOTE_STAND_IN_NAMES, &names));
    if (!names.len)
        return 0;
    job.writer.mount = open(mount, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (job.writer.mount < 0)
        return fail_cause(errno, "cannot open %s", mount);
    TRY(inherited_scan_load(live, &job.inherited));
    TRY(scan_report_load(job.inherited.scan, &job.report));
    VEC_EACH (checkout, &job.inherited.layout) {
        int r = vouch_in(&job, checkout);
        TRY(gitdir_is_agents_doing(r) ? 0 : r);
    }
    return 0;
}

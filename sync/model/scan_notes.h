/* What a command reads from a scan. Give these a scan or a base: in a workspace itself, the agent
 * can change what they read. */
#pragma once

#include "client/view_ops.h"
#include "sync/model/layout.h"
#include "sync/model/links.h"
#include "sync/model/report.h"
#include "sync/model/standins.h"

/* The ignored paths that a full scan was not allowed to read, each with a NUL. */
#define NOTE_FORBIDDEN "scan/forbidden"

int scan_layout_load(struct view *scan, struct scan_layout *out);
int scan_report_load(struct view *scan, struct scan_report *out);
/* Adds those of every checkout, and waits if history is still being packed. */
int standins_load(struct view *scan, struct standins *out);

/* The scan that a workspace last took its files from, by fork or by update. */
struct inherited_scan {
    struct view *scan;
    struct scan_layout layout;
};

int inherited_scan_load(struct view *workspace, struct inherited_scan *out);
void inherited_scan_drop(struct inherited_scan *inherited);

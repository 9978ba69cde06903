sources += files(
  'apply_log.c',
  'last_merge.c',
  'merge_lock.c',
  'renames.c',
  'to_host.c',
  'to_mount.c',
  'whole_step.c',
)

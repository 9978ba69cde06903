sources += files(
  'branch.c',
  'capture.c',
  'export.c',
  'exported.c',
  'pull.c',
  'push.c',
  'unmerged.c',
  'unpack.c',
  'unsaved.c',
  'ws_commit.c',
)

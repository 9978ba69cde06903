deps += [dependency('libxxhash'), dependency('jansson')]
sources += files(
  'base.c',
  'buf.c',
  'error.c',
  'follow.c',
  'idmap.c',
  'ignore.c',
  'io.c',
  'json.c',
  'map.c',
  'mounts.c',
  'parallel.c',
  'process.c',
  'tempdir.c',
  'text.c',
  'thread.c',
  'wire.c',
)

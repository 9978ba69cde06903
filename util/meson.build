deps += [
  dependency('libxxhash', version: '>= 0.8'),
  dependency('jansson', version: '>= 2.13'),
  dependency('nettle', version: '>= 3.4'),
]
sources += files(
  'base.c',
  'buf.c',
  'cgroup.c',
  'encode.c',
  'error.c',
  'follow.c',
  'frame.c',
  'idmap.c',
  'ignore.c',
  'io.c',
  'json.c',
  'map.c',
  'mounts.c',
  'parallel.c',
  'proc.c',
  'process.c',
  'tape.c',
  'tape_map.c',
  'tempdir.c',
  'text.c',
  'thread.c',
  'wire.c',
)

embed = find_program('embed.sh')

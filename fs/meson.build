deps += dependency('fuse3', version: '>= 3.14')
sources += files(
  'caller.c',
  'changelog.c',
  'device.c',
  'index_wait.c',
  'listing.c',
  'loop.c',
  'marks.c',
  'mount.c',
  'reading.c',
  'request.c',
  'wrappers.c',
  'write_policy.c',
  'writers.c',
  'writing.c',
)

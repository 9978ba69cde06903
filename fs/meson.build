deps += dependency('fuse3', version: '>= 3.14')
sources += files(
  'caller.c',
  'changelog.c',
  'device.c',
  'index_wait.c',
  'listing.c',
  'loop.c',
  'mount.c',
  'reading.c',
  'request.c',
  'write_policy.c',
  'writers.c',
  'writing.c',
)

sources += files(
  'commits.c',
  'executable.c',
  'files.c',
  'gate.c',
  'lost_work.c',
  'secrets.c',
  'unasked.c',
  'unresolved.c',
)

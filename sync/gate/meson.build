sources += files(
  'approval.c',
  'commits.c',
  'executable.c',
  'leaks.c',
  'lost_work.c',
  'secrets.c',
)

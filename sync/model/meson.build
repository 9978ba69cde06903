sources += files(
  'findings.c',
  'known_values.c',
  'layout.c',
  'report.c',
  'secret_context.c',
  'standins.c',
  'standins_load.c',
)

sources += files(
  'findings.c',
  'known_values.c',
  'layout.c',
  'outward.c',
  'report.c',
  'scan_notes.c',
  'secret_context.c',
  'standins.c',
)

sources += files(
  'findings.c',
  'known_values.c',
  'layout.c',
  'outward.c',
  'pnpm.c',
  'report.c',
  'scan_notes.c',
  'secret_context.c',
  'standins.c',
)

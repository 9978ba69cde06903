sources += files(
  'changeset.c',
  'file_patch.c',
  'hunks.c',
  'lines.c',
  'patch.c',
  'printer.c',
  'redaction.c',
  'renames.c',
  'summary.c',
)

sources += files(
  'changeset.c',
  'content.c',
  'file_patch.c',
  'git_file.c',
  'hunks.c',
  'lines.c',
  'patch.c',
  'printer.c',
  'redaction.c',
  'renames.c',
  'summary.c',
  'work_rules.c',
)

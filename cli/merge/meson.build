commands += files(
  'branch.c',
  'check.c',
  'commands.c',
  'dialogue.c',
  'edit.c',
  'merge.c',
  'picker.c',
  'review.c',
  'summary.c',
  'ws_edit.c',
)

commands += files(
  'branch.c',
  'check.c',
  'commands.c',
  'dialogue.c',
  'edit.c',
  'editing.c',
  'merge.c',
  'picker.c',
  'review.c',
  'summary.c',
  'update.c',
  'ws_edit.c',
)

commands += files(
  'commands.c',
  'diff.c',
  'homes.c',
  'list.c',
  'listing.c',
  'log.c',
  'log_outline.c',
  'log_turns.c',
  'pager.c',
  'remove.c',
  'step_text.c',
)

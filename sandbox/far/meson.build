far_sources = files(
  'command.c', 'doors.c', 'ledger.c', 'link.c', 'mirror.c', 'receive.c', 'server.c', 'start.c',
  'survey.c',
)

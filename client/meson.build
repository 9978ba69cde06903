sources += files(
  'client.c',
  'mark.c',
  'protocol.c',
  'spawn.c',
  'view.c',
  'view_ops.c',
  'workspace.c',
)

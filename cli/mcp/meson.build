# What needs no command line is tested without one.
sources += files('beneath.c', 'clip.c', 'id_scan.c', 'params.c', 'rpc.c')
commands += files(
  'background.c',
  'commands.c',
  'comments.c',
  'complete.c',
  'files.c',
  'fork.c',
  'hook.c',
  'mcp.c',
  'run.c',
  'search.c',
  'tools.c',
  'workspaces.c',
)
deps += dependency('libpcre2-8')

commands += files(
  'connect.c',
  'findings.c',
  'help.c',
  'main.c',
  'options.c',
  'output.c',
)
subdir('setup')
subdir('supervise')
foreach folder : ['workspaces', 'inspect', 'merge', 'ui', 'secrets', 'agents', 'mcp', 'exchange', 'upkeep']
  subdir(folder)
endforeach

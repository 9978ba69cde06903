sources += files(
  'channel.c',
  'child.c',
  'environment.c',
  'filter.c',
  'init.c',
  'launch.c',
  'layout.c',
  'probe.c',
  'publish.c',
  'runs.c',
  'sandbox.c',
  'stdin_pipe.c',
  'supervise.c',
  'terminal.c',
  'toolchains.c',
)
deps += dependency('libseccomp', version: '>= 2.5')

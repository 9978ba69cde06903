commands += page_assets
commands += files(
  'access.c',
  'actions.c',
  'assets.c',
  'call.c',
  'command.c',
  'comparison.c',
  'decisions.c',
  'file_json.c',
  'files.c',
  'overview.c',
  'remarks.c',
  'routes.c',
  'server.c',
  'timeline.c',
)
deps += dependency('libevent_extra', version: '>= 2.1.12')
deps += dependency('libevent_core')

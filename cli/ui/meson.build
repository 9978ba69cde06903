commands += page_assets
commands += files(
  'access.c',
  'actions.c',
  'approvals.c',
  'assets.c',
  'attempts.c',
  'call.c',
  'command.c',
  'comparison.c',
  'decisions.c',
  'file_json.c',
  'files.c',
  'holds.c',
  'overview.c',
  'remarks.c',
  'revert.c',
  'routes.c',
  'server.c',
  'timeline.c',
)
deps += dependency('libevent_extra', version: '>= 2.1.12')
deps += dependency('libevent_core')

commands += files(
  'approve.c',
  'commands.c',
  'job.c',
  'profiles.c',
  'ranking.c',
  'registries.c',
  'requests.c',
  'run.c',
  'session.c',
  'setup.c',
  'try.c',
  'visible_paths.c',
)

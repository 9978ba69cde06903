commands += files(
  'approve.c',
  'commands.c',
  'job.c',
  'publish.c',
  'ranking.c',
  'requests.c',
  'run.c',
  'session.c',
  'try.c',
)

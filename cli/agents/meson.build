commands += files(
  'approve.c',
  'commands.c',
  'guest.c',
  'job.c',
  'mark.c',
  'publish.c',
  'ranking.c',
  'requests.c',
  'run.c',
  'session.c',
  'try.c',
)

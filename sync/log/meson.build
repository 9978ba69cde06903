sources += files(
  'bisection.c',
  'noise.c',
  'remote_steps.c',
  'step_summary.c',
  'step_walk.c',
  'steps.c',
  'turns.c',
)

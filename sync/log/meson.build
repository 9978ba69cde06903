sources += files(
  'bisection.c',
  'noise.c',
  'path_trail.c',
  'remote_steps.c',
  'step_reader.c',
  'step_summary.c',
  'step_walk.c',
  'steps.c',
  'turns.c',
)

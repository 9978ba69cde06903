sources += files('bisection.c', 'remote_steps.c', 'step_summary.c', 'step_walk.c', 'steps.c')

sources += files('remote_steps.c', 'step_summary.c', 'step_walk.c', 'steps.c')

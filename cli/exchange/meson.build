commands += files('commands.c', 'report.c')

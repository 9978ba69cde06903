commands += files('commands.c')

sources += files('account.c', 'engine.c', 'image.c')

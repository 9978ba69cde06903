sources += files('blame.c', 'pieces.c', 'rejections.c', 'trimmed.c')

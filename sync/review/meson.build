sources += files(
  'blame.c',
  'comment_text.c',
  'comments.c',
  'pieces.c',
  'place.c',
  'record.c',
  'rejections.c',
  'trimmed.c',
)

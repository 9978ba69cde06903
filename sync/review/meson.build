sources += files(
  'answers.c',
  'blame.c',
  'comment_text.c',
  'comments.c',
  'pieces.c',
  'place.c',
  'record.c',
  'rejections.c',
  'review.c',
  'since.c',
  'trimmed.c',
)

sources += files(
  'base.c',
  'footing.c',
  'given.c',
  'ground.c',
  'moves.c',
  'notices.c',
  'parked.c',
  'settle.c',
  'shift.c',
  'strays.c',
)

sources += files(
  'blobs.c',
  'expand.c',
  'lfs.c',
  'origin.c',
  'pack.c',
  'pack_builder.c',
  'pack_repo.c',
  'pack_set.c',
  'withhold.c',
)

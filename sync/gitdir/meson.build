sources += files(
  'alternates.c',
  'gitdir.c',
  'import_objects.c',
  'lfs.c',
  'repo_pair.c',
  'update_branch.c',
  'update_gitdir.c',
  'vouch.c',
  'worktrees.c',
  'write.c',
)

commands += files(
  'forwards.c',
  'git_settings.c',
  'home_files.c',
  'home_ledger.c',
  'listeners.c',
  'notices.c',
  'project.c',
  'services.c',
  'settings_text.c',
  'setup.c',
  'sieve.c',
  'user_files.c',
  'visible_paths.c',
)
subdir('profiles')
subdir('registries')

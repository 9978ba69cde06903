commands += files(
  'manager.c',
  'manager_cargo.c',
  'manager_go.c',
  'manager_gradle.c',
  'manager_maven.c',
  'manager_npm.c',
  'manager_pip.c',
  'manager_uv.c',
  'registries.c',
)

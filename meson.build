project(
  'wsfs',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DWSFS_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  '-fstack-protector-strong',
  language: 'c',
)

cc = meson.get_compiler('c')
if not cc.has_function('_Fork')
  error('wsfs needs glibc 2.34 or later')
endif
top = include_directories('.')
if get_option('tests')
  add_project_arguments('-DCHECK_LOCKS', language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

# Each folder adds to these. `sources` is all that tests can link; `commands` is cli/.
sources = []
commands = []
deps = [dependency('threads')]

subdir('util')
subdir('secrets')
subdir('overlay')
subdir('client')
subdir('sync')
subdir('fs')
subdir('daemon')
subdir('sandbox')
subdir('web')
subdir('cli')

core = declare_dependency(
  link_with: static_library('core', sources, include_directories: top, dependencies: deps),
  include_directories: top,
  dependencies: deps,
)
wsfs = executable('wsfs', commands, dependencies: core, install: true)

subdir('packaging')
if get_option('tests')
  subdir('tests')
endif

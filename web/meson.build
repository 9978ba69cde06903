# The page's packages are installed in the build directory, when it is configured. Without them the
# rest still builds, and `wsfs ui` gives the reason.
page = configuration_data()
page_assets = []
node = find_program('node', version: '>= 18', required: get_option('page'), native: true)
npm = find_program('npm', required: get_option('page'), native: true)

if get_option('page').disabled()
  page.set_quoted('PAGE_MISSING', 'it was configured with -Dpage=disabled')
elif not node.found() or not npm.found()
  page.set_quoted('PAGE_MISSING', 'Node or npm was missing or too old')
else
  foreach name : ['package.json', 'package-lock.json']
    configure_file(input: name, output: name, copy: true)
  endforeach
  install = find_program('../scripts/install-modules')
  installed = run_command(install, meson.current_build_dir(), '--omit=dev', check: false)
  if installed.returncode() != 0
    assert(not get_option('page').enabled(), 'npm cannot install:\n' + installed.stderr())
    page.set_quoted('PAGE_MISSING', 'npm could not install its packages')
  endif
endif

if page.has('PAGE_MISSING')
  warning('The page of wsfs ui is left out:', page.get_unquoted('PAGE_MISSING'))
else
  bundle = custom_target(
    'page',
    input: 'bundle.js',
    output: ['main.js', 'main.css', 'colourer.js', 'page-licences.txt'],
    depfile: 'page.d',
    depend_files: ['package-lock.json', 'tsconfig.json'],
    command: [node, '@INPUT@', '@OUTDIR@'],
    install: true,
    install_dir: [false, false, false, get_option('datadir') / 'doc/wsfs'],
  )
  parts = {
    'index_html': files('index.html'),
    'main_js': bundle[0],
    'main_css': bundle[1],
    'colourer_js': bundle[2],
  }
  foreach name, part : parts
    page_assets += custom_target(
      'page_' + name + '.s',
      input: part,
      output: 'page_' + name + '.s',
      command: [embed, 'page_' + name, '@INPUT@'],
      capture: true,
    )
  endforeach
endif
configure_file(output: 'page.h', configuration: page)

data = get_option('datadir')
install_data('completions/wsfs.bash', install_dir: data / 'bash-completion/completions', rename: 'wsfs')
install_data('completions/_wsfs', install_dir: data / 'zsh/site-functions')
install_data('completions/wsfs.fish', install_dir: data / 'fish/vendor_completions.d')
install_data('kubernetes-role.yaml', install_dir: data / 'doc/wsfs')

scdoc = find_program('scdoc', required: false, native: true)
if scdoc.found() and meson.can_run_host_binaries()
  manual = custom_target(
    'wsfs.1.scd',
    input: 'wsfs.1.scd',
    output: 'wsfs.1.scd',
    command: [find_program('manual.py'), wsfs, '@INPUT@'],
    capture: true,
  )
  custom_target(
    'wsfs.1',
    input: manual,
    output: 'wsfs.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
else
  warning('The man page is left out: it needs scdoc, and to run the program that is built.')
endif

# It needs nothing but the C library, and runs where there is none. wsfs carries it inside itself.
borrowed = []
foreach folder, names : {
  'util': [
    'base', 'buf', 'cgroup', 'error', 'follow', 'frame', 'io', 'map', 'mounts',
    'parallel', 'proc', 'process', 'text', 'thread', 'wire',
  ],
  'sync/scan': ['watch'],
  'sandbox/launch': ['bubblewrap', 'child', 'layout', 'run_limits', 'toolchains'],
}
  foreach name : names
    borrowed += files('../..' / folder / name + '.c')
  endforeach
endforeach
guest = executable(
  'wsfs-guest',
  'main.c',
  guest_sources,
  link_sources,
  far_sources,
  borrowed,
  include_directories: top,
  c_args: ['-fno-sanitize=all', '-ffunction-sections', '-fdata-sections', '-DXXH_INLINE_ALL'],
  link_args: ['-fno-sanitize=all', '-static', '-s', '-Wl,--gc-sections', '-Wl,--wrap=__getpwnam_r'],
  override_options: ['b_sanitize=none', 'b_pie=false', 'b_coverage=false'],
)
guest_image = custom_target(
  'guest_image.s',
  input: guest,
  output: 'guest_image.s',
  command: [embed, 'guest_image', '@INPUT@'],
  capture: true,
)
sources += guest_image

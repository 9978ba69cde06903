sources += files('channel.c', 'order.c')

# It needs nothing but the C library, and runs where there is none. wsfs carries it inside itself.
guest_util = []
foreach name : ['base', 'buf', 'error', 'frame', 'io', 'process', 'text', 'thread', 'wire']
  guest_util += files('../../util' / name + '.c')
endforeach
guest = executable(
  'wsfs-guest',
  files('channel.c', 'comments.c', 'init.c', 'main.c', 'mark.c', 'order.c', 'outside.c'),
  'worktrees.c',
  guest_util,
  include_directories: top,
  c_args: ['-fno-sanitize=all', '-ffunction-sections', '-fdata-sections'],
  link_args: ['-fno-sanitize=all', '-static', '-s', '-Wl,--gc-sections'],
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

# Each folder of unit/ adds to these, by name: its sources.
#   units:   cmocka programs.
#   fuzzers: libFuzzer targets. Without -Dfuzz each replays its inputs in fuzz/corpus/NAME.
#   helpers: programs that the cases on real mounts run.
units = {}
fuzzers = {}
helpers = {}
foreach folder : ['core', 'secrets', 'scan', 'diff', 'merge', 'proxy', 'launch', 'link', 'harness', 'reliability']
  subdir('unit' / folder)
endforeach

cmocka = dependency('cmocka')
foreach name, unit : units
  test(name, executable('test-' + name, unit, dependencies: [core, cmocka]), timeout: 600)
endforeach

programs = [wsfs]
foreach name, helper : helpers
  programs += executable(name, helper, dependencies: core)
endforeach
alias_target('for-cases', programs)

foreach name, fuzzer : fuzzers
  if get_option('fuzz')
    executable('fuzz-' + name, fuzzer, dependencies: core, link_args: '-fsanitize=fuzzer')
  else
    replay = executable('fuzz-' + name, fuzzer, 'fuzz/replay.c', dependencies: core)
    test('fuzz-' + name, replay, args: meson.current_source_dir() / 'fuzz/corpus' / name, timeout: 600)
  endif
endforeach

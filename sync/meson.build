deps += [dependency('libgit2'), dependency('libxxhash'), dependency('nettle'), dependency('zlib')]

foreach folder : ['git', 'model', 'history', 'scan', 'gitdir', 'diff', 'log', 'base', 'gate', 'apply', 'merge', 'review', 'exchange']
  subdir(folder)
endforeach

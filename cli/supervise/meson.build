commands += files(
  'detached.c',
  'last_agent.c',
  'notify.c',
  'processes.c',
  'pulse.c',
  'quota_guard.c',
  'status.c',
  'tmux.c',
  'watcher.c',
)

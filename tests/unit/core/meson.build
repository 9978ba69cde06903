units += {
  'tree': files('tree.c'),
  'failures': files('failures.c', '../reliability/disk.c', '../reliability/workload.c'),
  'errors': files('errors.c'),
  'tapes': files('tapes.c'),
  'locks': files('locks.c'),
  'store': files('store.c', '../reliability/disk.c', '../reliability/workload.c'),
}

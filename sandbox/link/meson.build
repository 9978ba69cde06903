link_sources = files('control.c', 'files.c', 'lanes.c', 'mux.c', 'tree_walk.c')
sources += link_sources

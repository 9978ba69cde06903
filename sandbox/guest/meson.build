sources += files('channel.c', 'order.c')
guest_sources = files('channel.c', 'comments.c', 'init.c', 'mark.c', 'order.c', 'outside.c', 'worktrees.c')

/* `wsfs far-link`: what a transport runs. It starts the run's server, or finds it again, and gives
 * it stdin and stdout. It stays until the server has no more use for them. */
#pragma once

/* `folder` is the workspace's; see folder.h. */
int far_link(const char *folder);

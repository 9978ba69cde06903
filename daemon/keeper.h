/* The keeper: a small process that holds what must outlive the daemon (holdings.h), and starts the
 * daemon again when it dies. It reads none of what it holds, and so nothing of an agent's. */
#pragma once

/* For a process that the daemon has started. It returns only if it gives up; the daemon kills it
 * otherwise. */
int keeper_main(const char *store);

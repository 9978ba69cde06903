/* The sandbox's first process. It opens a terminal, starts the command, and reports on it over
 * CHANNEL_FD. When it ends, the kernel ends the rest. */
#pragma once

_Noreturn void init_main(void);

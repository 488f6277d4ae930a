/* The half of `cuchk make` that stands in for the linker.
 *
 * GCC and Clang, and so nvcc, look for their linker in COMPILER_PATH first. `cuchk make` puts a folder there
 * in which the linker's names lead back to this program, so it sees every link, however the Makefile spells
 * its compiler. Each link that it checks is logged in that folder. */
#ifndef CUCHK_CLI_LINKER_H
#define CUCHK_CLI_LINKER_H

#include <stdbool.h>

/* Prepares the folder and this process's environment. */
void cli_stand_in_for_linker(const char *folder);

/* Dies unless the libraries that a link needs are installed beside this program. */
void cli_require_libraries(void);

/* The files logged so far, one a line. The caller frees the text. */
char *cli_checked_files(const char *folder);

bool cli_is_linker(const char *program);

/* Runs the real linker, with cuchk-auto added if the link has the CUDA runtime. */
int cli_link(int argc, char **argv);

#endif

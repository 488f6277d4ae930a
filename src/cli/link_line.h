/* Reads what `cuchk make` needs to know from a linker's arguments. */
#ifndef CUCHK_CLI_LINK_LINE_H
#define CUCHK_CLI_LINK_LINE_H

#include <stdbool.h>

typedef struct cli_link_line {
    char *output;
    char *runtime;           /* an argument that names the CUDA runtime, or NULL if the link lacks it */
    int system_libraries_at; /* where in argv the compiler's own libraries follow it; argc if nowhere */
    bool has_cuchk_auto;
    bool is_shared;
    bool is_partial; /* -r: the output is an object, and a later link gets the checks */
} cli_link_line;

cli_link_line cli_read_link_line(int argc, char **argv);
void cli_free_link_line(cli_link_line *line);

#endif

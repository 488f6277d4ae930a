/* The examples' command lines. */
#ifndef EXAMPLES_ARGUMENTS_H
#define EXAMPLES_ARGUMENTS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether the only argument is --broken. Any other argument ends the program. */
static inline bool wants_broken(int argc, char **argv) {
    const bool broken = argc == 2 && strcmp(argv[1], "--broken") == 0;
    if (argc > 1 && !broken) {
        fprintf(stderr, "usage: %s [--broken]\n", argv[0]);
        exit(2);
    }
    return broken;
}

#endif

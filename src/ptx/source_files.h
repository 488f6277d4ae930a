/* Tells the user's own source files and functions from those that come with CUDA or the compiler. */
#ifndef CUCHK_PTX_SOURCE_FILES_H
#define CUCHK_PTX_SOURCE_FILES_H

#include "base/platform.h"

/* Any file that is not the user's. */
bool cuchk__is_foreign_file(const char *path);

/* Those of Thrust, CUB, libcu++ and cooperative groups. */
bool cuchk__is_library_file(const char *path);

/* The same two, for mangled names. The second knows only Thrust and CUB. */
bool cuchk__is_foreign_symbol(const char *name);
bool cuchk__is_library_symbol(const char *name);

/* The part of a path that lies below the working folder, or else all of it. */
const char *cuchk__relative_path(const char *path);

#endif

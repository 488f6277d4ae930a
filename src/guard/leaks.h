/* Buffers that the program never freed. */
#ifndef CUCHK_GUARD_LEAKS_H
#define CUCHK_GUARD_LEAKS_H

/* Call at exit while CUDA still answers. The report follows once static destructors have had their turn. */
void cuchk__report_leaks_last(void);

#endif

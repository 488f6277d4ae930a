// Called from block.cu, in the build with -rdc.
#include <cuchk.h>

__device__ long long sum_in_other_file(long long value) {
    return cuchk_block_sum(value);
}

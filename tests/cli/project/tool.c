#include <stdio.h>

int main(void) {
    puts("no CUDA here");
    return 0;
}

#include <stdio.h>

void compute(void);

int main(void) {
    compute();
    puts("done");
    return 0;
}

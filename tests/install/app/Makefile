# A user's plain Makefile.
CUCHK = $(shell pkg-config --cflags --libs cuchk)
AUTO = $(shell pkg-config --libs cuchk-auto)

all: from_c from_cuda linked_by_gcc unmodified both

from_c: app.c
	gcc -std=c99 -Wall -Wextra -Wpedantic -Werror app.c $(CUCHK) -o $@

from_cuda: app.cu
	nvcc app.cu $(CUCHK) -o $@

linked_by_gcc: app.cu
	nvcc -c app.cu $(shell pkg-config --cflags cuchk)
	g++ app.o $(shell pkg-config --libs cuchk) -o $@

unmodified: unmodified.cu
	nvcc -g unmodified.cu $(AUTO) -o $@

both: unmodified.cu
	nvcc -g -c unmodified.cu
	g++ unmodified.o $(shell pkg-config --libs cuchk-auto cuchk) -o $@

# Needs cuchk installed, or its two vendored files, cuchk.h and cuchk.c, copied into this folder.
# To build for a GPU that is not in this machine, name it: make ARCH=sm_80
ARCH ?= native
NVCC ?= nvcc
NVCCFLAGS ?= -O2 -g -lineinfo

ifeq ($(wildcard cuchk.c),)
CUCHK = $(or $(shell pkg-config --cflags --libs cuchk),$(error set PKG_CONFIG_PATH or copy cuchk.h and cuchk.c here))
else
CUCHK = -I. cuchk.c
endif

main: main.cu
	$(NVCC) -arch=$(ARCH) $(NVCCFLAGS) main.cu $(CUCHK) -o $@

run: main
	./main

# Also catches overruns, use after free, unset memory and leaks.
check: main
	CUCHK_OPTIONS=guard,strict ./main

clean:
	rm -f main

.PHONY: run check clean

# Knows nothing of cuchk. Each program is another way in which real Makefiles link.
NVCC = nvcc
OBJECTS = main.o kernel.o
STATIC = -L$(CUDA_LIBS) -lcudart_static -lpthread -ldl -lrt
SHARED = -L$(CUDA_LIBS) -Wl,-rpath,$(CUDA_LIBS) -lcudart

kernel.o: kernel.cu
	$(NVCC) $(NVCCFLAGS) -Xcompiler -fPIC -c $< -o $@
relocatable.o: kernel.cu
	$(NVCC) -dc $< -o $@

one_step: main.c kernel.cu
	$(NVCC) $(NVCCFLAGS) $^ -o $@
by_nvcc: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) $^ -o $@
by_nvcc_path: $(OBJECTS)
	"$$(command -v $(NVCC))" -cudart shared -Xlinker -rpath,$(CUDA_LIBS) $^ -o $@
by_nvcc_rdc: main.o relocatable.o
	$(NVCC) -rdc=true $^ -o $@
by_gxx: $(OBJECTS)
	g++ $^ $(STATIC) -o $@
by_gxx_path: $(OBJECTS)
	"$$(command -v g++)" $^ -Wl,--as-needed $(SHARED) -o $@
by_gcc: $(OBJECTS)
	gcc -o $@ $^ $(CUDA_LIBS)/libcudart_static.a -lstdc++ -lpthread -ldl -lrt
by_response_file: $(OBJECTS)
	echo '$^ -L$(CUDA_LIBS) -l "cudart_static" -lpthread -ldl -lrt' >arguments
	g++ @arguments -o $@
by_relocated_gxx: $(OBJECTS)
	GCC_EXEC_PREFIX=$$(dirname $$(g++ -print-libgcc-file-name))/../../ g++ -fuse-ld=bfd $^ $(STATIC) -o $@
by_clang: $(OBJECTS)
	$(CLANGXX) $^ $(STATIC) -o $@
by_partial_link: $(OBJECTS)
	g++ -r -nostdlib $^ -o partial.o
	g++ partial.o $(STATIC) -o $@
libcompute.so: kernel.o
	$(NVCC) -shared $< -o $@
by_library: main.o libcompute.so
	gcc $< -L. -lcompute '-Wl,-rpath,$$ORIGIN' -o $@
by_submake: $(OBJECTS)
	$(MAKE) by_gxx
	mv by_gxx $@
with_own_flags: $(OBJECTS)
	eval g++ $^ $$(pkg-config --libs cuchk-auto) $(STATIC) -o $@
broken: main.o
	g++ $^ $(STATIC) -o $@

tool: tool.c
run: by_gxx
	./by_gxx
slow:
	touch started
	sleep 5

# The samples are packed by nvcc itself, since the format of fatbins is not documented.
set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -Wno-deprecated-gpu-targets -allow-unsupported-compiler -arch=sm_75
  $<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/../kernels/sample.cu)
set(samples)

function(add_sample name input)
  add_custom_command(OUTPUT ${name} COMMAND ${nvcc} ${ARGN} ${input} -o ${name} DEPENDS ${input}
    VERBATIM COMMAND_EXPAND_LISTS)
  set(samples ${samples} ${name} PARENT_SCOPE)
endfunction()

add_sample(sample.ptx ${source} -ptx -lineinfo)
add_sample(debug.ptx ${source} -ptx -G)
set(helpers ${CMAKE_CURRENT_SOURCE_DIR}/../kernels/helpers.cu)
add_sample(helpers.ptx ${helpers} -ptx -I${PROJECT_SOURCE_DIR}/include)
add_sample(helpers_debug.ptx ${helpers} -ptx -G -I${PROJECT_SOURCE_DIR}/include)
add_sample(plain.fatbin sample.ptx -fatbin --no-compress)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  add_sample(lz4.fatbin sample.ptx -fatbin --compress-mode=speed)
  add_sample(zstd.fatbin sample.ptx -fatbin --compress-mode=size)
else()
  add_sample(lz4.fatbin sample.ptx -fatbin)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(unit_rewriter ${sources} ../files.c ${samples})
target_include_directories(unit_rewriter PRIVATE ..)
target_compile_definitions(unit_rewriter PRIVATE SAMPLES="${CMAKE_CURRENT_BINARY_DIR}/")
target_link_libraries(unit_rewriter PRIVATE unit_core unit_core_support unit_core_standin unit_core_auto)
target_link_options(unit_rewriter PRIVATE LINKER:--wrap=cuchk__take,--wrap=cuchk__copy_text,--wrap=cuchk__make_room)
add_labelled_test(unit rewriter unit_rewriter ASAN_OPTIONS=detect_leaks=0)
add_labelled_test(leaks rewriter unit_rewriter ASAN_OPTIONS=detect_leaks=1)

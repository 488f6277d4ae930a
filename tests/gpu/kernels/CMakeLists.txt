add_executable(gpu_kernels atomic.cu block.cu loops.cu map.cu values.cu)
cuchk_add_gpu_test(kernels COMMAND gpu_kernels)

# With -rdc the device linker decides how many copies of the helpers' shared memory there are.
add_executable(gpu_kernels_rdc block.cu other_file.cu)
set_target_properties(gpu_kernels_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
cuchk_add_gpu_test(kernels_rdc COMMAND gpu_kernels_rdc)

# These wait for the GPU thousands of times, and each wait would last another process's time slice.
set_tests_properties(gpu.kernels gpu.kernels_rdc PROPERTIES RUN_SERIAL ON)

foreach(program gpu_kernels gpu_kernels_rdc)
  set_target_properties(${program} PROPERTIES CUDA_STANDARD 14)
  target_link_libraries(${program} PRIVATE cuchk_gpu_test cuchk_warnings)
endforeach()

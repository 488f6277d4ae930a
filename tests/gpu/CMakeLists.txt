# Apart from the rest of the support, so that a program needs neither Check nor cuchk to skip.
add_library(cuchk_require_gpu STATIC support/require_gpu.c)
target_include_directories(cuchk_require_gpu PUBLIC support)
target_link_libraries(cuchk_require_gpu PRIVATE CUDA::cudart_static cuchk_warnings)

add_library(cuchk_gpu_test STATIC
  support/gpu_test.c support/gpu_test_main.c support/run_suite.c support/transcript.c)
target_link_libraries(cuchk_gpu_test
  PUBLIC cuchk::cuchk cuchk_require_gpu PkgConfig::CHECK Threads::Threads
  PRIVATE cuchk_warnings)

# cuchk_add_gpu_test(NAME [OPTIONS cuchk-options] COMMAND program [arguments...])
# Registers the test gpu.NAME, which is skipped where there is no GPU.
function(cuchk_add_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" OPTIONS COMMAND)
  add_test(NAME gpu.${name} COMMAND ${test_COMMAND})
  set_tests_properties(gpu.${name} PROPERTIES
    LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 120 ENVIRONMENT "CUCHK_OPTIONS=${test_OPTIONS}")
endfunction()

find_program(CUCHK_COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
add_subdirectory(kernels)

set(CMAKE_CUDA_STANDARD 17) # For Thrust and CUB.

# A program of GPU_TESTs, checked through the `macros` or through cuchk::`auto`.
function(cuchk_add_gpu_suite name way)
  add_executable(gpu_${name} ${ARGN})
  target_link_libraries(gpu_${name} PRIVATE cuchk_gpu_test cuchk_warnings ${CMAKE_DL_LIBS})
  if(way STREQUAL auto)
    target_link_libraries(gpu_${name} PRIVATE cuchk::auto)
    target_compile_options(gpu_${name} PRIVATE -g)
  else()
    target_compile_definitions(gpu_${name} PRIVATE WITH_MACROS)
  endif()
endfunction()

cuchk_add_gpu_suite(macros macros
  macros/capture.cu macros/comparing.cu macros/devices.c macros/fill.cu macros/from_c99.c macros/from_c99_kernel.cu
  macros/launch_mistakes.cu macros/measuring.cu macros/memory.cu macros/memory_mistakes.cu
  macros/per_thread_stream.cu macros/shapes.cu macros/statuses.cu macros/threads.cu macros/tuned.cu)
set_target_properties(gpu_macros PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(macros/per_thread_stream.cu PROPERTIES
  COMPILE_DEFINITIONS CUDA_API_PER_THREAD_DEFAULT_STREAM)

set(plain_cuda_tests auto/correct.cu auto/launch_mistakes.cu auto/memory_mistakes.cu)
cuchk_add_gpu_suite(auto auto ${plain_cuda_tests} auto/thrust_and_cub.cu)
cuchk_add_gpu_suite(auto_per_thread auto ${plain_cuda_tests})
target_compile_definitions(gpu_auto_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
cuchk_add_gpu_test(auto_per_thread COMMAND gpu_auto_per_thread)

foreach(way macros auto)
  if(TARGET CUDA::cublas)
    target_sources(gpu_${way} PRIVATE ${way}/cublas.c)
    target_link_libraries(gpu_${way} PRIVATE CUDA::cublas)
  endif()
  cuchk_add_gpu_test(${way} COMMAND gpu_${way})
  cuchk_add_gpu_test(${way}_under_guard OPTIONS guard COMMAND gpu_${way})

  cuchk_add_gpu_suite(guard_${way} ${way} guard/canaries.cu guard/poison.cu guard/same_behaviour.cu)
  cuchk_add_gpu_test(guard_${way} OPTIONS guard COMMAND gpu_guard_${way})

  cuchk_add_gpu_suite(guard_budget_${way} ${way} stress/guard_budget.cu)
  cuchk_add_gpu_test(guard_budget_${way} COMMAND gpu_guard_budget_${way})
  # Both measure the GPU's free memory, which other tests would change.
  set_tests_properties(gpu.guard_${way} gpu.guard_budget_${way} PROPERTIES RUN_SERIAL ON)
endforeach()

foreach(way macros auto)
  cuchk_add_gpu_suite(small_stacks_${way} ${way} stress/small_stacks.cu)
  cuchk_add_gpu_test(small_stacks_${way} COMMAND gpu_small_stacks_${way})
  cuchk_add_gpu_suite(under_sanitizer_${way} ${way} stress/under_sanitizer.cu)
  if(CUCHK_COMPUTE_SANITIZER)
    cuchk_add_gpu_test(under_sanitizer_${way} COMMAND sh -c [["$1" && "$0" --error-exitcode 1 "$1"]]
      ${CUCHK_COMPUTE_SANITIZER} $<TARGET_FILE:gpu_under_sanitizer_${way}>)
  endif()
endforeach()

cuchk_add_gpu_suite(flat_memory macros stress/flat_memory.cu)
cuchk_add_gpu_test(flat_memory COMMAND gpu_flat_memory)

add_subdirectory(inside)
add_subdirectory(races)
add_subdirectory(order)
add_subdirectory(scenarios)
if(TARGET cuchk_run)
  add_subdirectory(run)
endif()

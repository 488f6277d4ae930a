# Apart from the rest of the support, so that a program needs neither Check nor cuchk to skip.
add_library(cuchk_require_gpu STATIC support/require_gpu.c)
target_include_directories(cuchk_require_gpu PUBLIC support)
target_link_libraries(cuchk_require_gpu PRIVATE CUDA::cudart_static cuchk_warnings)

add_library(cuchk_gpu_test STATIC support/gpu_test.c support/transcript.c)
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

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/CMakeLists.txt)
  add_subdirectory(kernels)
endif()

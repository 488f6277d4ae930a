# Built only on request: cmake --build BUILD --target bench, then BUILD/tests/bench/bench --help.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

add_library(bench_common STATIC
  arrays.cu gpu_timing.cpp job.cpp results.cpp workloads_image.cu workloads_irregular.cu workloads_streaming.cu)
target_link_libraries(bench_common PUBLIC cuchk::cuchk cuchk_warnings)

add_executable(bench_guard guard_program.cpp)
target_link_libraries(bench_guard PRIVATE bench_common)

add_library(bench_unwrapped SHARED launch_loop.cu)
target_compile_definitions(bench_unwrapped PRIVATE LAUNCH_BATCH=launch_batch_unwrapped)
add_executable(bench_auto auto_program.cpp launch_loop.cu)
target_compile_definitions(bench_auto PRIVATE LAUNCH_BATCH=launch_batch)
target_link_libraries(bench_auto PRIVATE cuchk::auto bench_unwrapped cuchk_warnings)

add_executable(bench_guard_calls guard_calls_program.cu)
target_link_libraries(bench_guard_calls PRIVATE cuchk::auto cuchk_warnings Threads::Threads)

add_executable(bench_order order_program.cu)
target_link_libraries(bench_order PRIVATE cuchk::auto cuchk_warnings)

add_executable(bench_kernels classics.cu kernels_program.cpp)
target_link_libraries(bench_kernels PRIVATE bench_common cuchk::auto)
add_executable(bench_start start_program.cu)
target_link_libraries(bench_start PRIVATE cuchk::auto cuchk_warnings)
foreach(program bench_kernels bench_start)
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-lineinfo>)
endforeach()

add_executable(bench_unlinked_order order_program.cu)
add_executable(bench_unlinked_start start_program.cu)

find_program(CUCHK_COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})

add_executable(bench
  applied_image.cu applied_learning.cu applied_records.cu applied_simulation.cu
  block_sums.cu calls.cu held_out.cu loops.cpp main.cpp map.cu programs.cpp rows.cu shapes.cu sum.cu sweep.cpp timing.cu)
target_include_directories(bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(bench PRIVATE bench_common)
# clang 19 rejects CUB's use of pack indexing.
target_compile_options(bench PRIVATE
  "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-U__cpp_pack_indexing;-Wno-builtin-macro-redefined>")
add_dependencies(bench bench_auto bench_guard bench_guard_calls bench_kernels bench_order bench_start
                 bench_unlinked_order bench_unlinked_start)
if(TARGET cuchk_run)
  add_dependencies(bench cuchk_run)
endif()
set_source_files_properties(programs.cpp PROPERTIES COMPILE_DEFINITIONS
  "AUTO_PROGRAM=\"$<TARGET_FILE:bench_auto>\";GUARD_PROGRAM=\"$<TARGET_FILE:bench_guard>\"")
set_property(SOURCE programs.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  GUARD_CALLS_PROGRAM="$<TARGET_FILE:bench_guard_calls>"
  KERNELS_PROGRAM="$<TARGET_FILE:bench_kernels>"
  ORDER_PROGRAM="$<TARGET_FILE:bench_order>"
  START_PROGRAM="$<TARGET_FILE:bench_start>"
  UNLINKED_ORDER_PROGRAM="$<TARGET_FILE:bench_unlinked_order>"
  UNLINKED_START_PROGRAM="$<TARGET_FILE:bench_unlinked_start>"
  RUN_LIBRARY="${PROJECT_BINARY_DIR}/src/intercept/libcuchk-run.so"
  SANITIZER="${CUCHK_COMPUTE_SANITIZER}"
  NVCC="${CUDAToolkit_NVCC_EXECUTABLE}"
  INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include"
  SMALL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/small_file.cu"
  SMALL_OBJECT="${CMAKE_CURRENT_BINARY_DIR}/small_file.o")

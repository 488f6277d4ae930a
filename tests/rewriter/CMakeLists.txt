# The corpus is the PTX in object files that the build makes anyway, and in a few of its own. The target `corpus`
# builds all that the label `corpus` needs; `small_corpus` leaves out what its tests named `inside` need.
if(NOT TARGET cuchk_auto)
  return()
endif()

find_program(CUCHK_PYTHON python3 REQUIRED)
set(CMAKE_CUDA_STANDARD 17) # For CUB.
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "-(real|virtual)$" "")
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^native$" "${CUCHK_GPU_TARGETS}")

add_library(rewriter_files OBJECT files.c)
target_include_directories(rewriter_files PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rewriter_files PUBLIC cuchk::auto cuchk_warnings)
add_executable(rewrite rewrite.c)
target_link_libraries(rewrite PRIVATE rewriter_files)

set(debug $<IF:$<CUDA_COMPILER_ID:NVIDIA>,-G,-O0>)
add_library(sample OBJECT kernels/sample.cu kernels/cub_block.cu)
target_link_libraries(sample PRIVATE cuchk::auto) # For its line numbers and PTX.
add_library(sample_debug OBJECT kernels/sample.cu)
target_link_libraries(sample_debug PRIVATE cuchk::auto)
target_compile_options(sample_debug PRIVATE -UNDEBUG ${debug})
add_library(helpers_debug OBJECT kernels/helpers.cu)
target_link_libraries(helpers_debug PRIVATE cuchk::auto)
target_compile_options(helpers_debug PRIVATE ${debug})
add_executable(sample_rdc linked_units.c kernels/sample.cu kernels/other_file.cu)
target_link_libraries(sample_rdc PRIVATE rewriter_files)
target_compile_definitions(sample_rdc PRIVATE WITH_OTHER_FILE)
set_target_properties(sample_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_custom_target(small_corpus)
add_custom_target(corpus)
add_dependencies(small_corpus rewrite)
add_dependencies(corpus small_corpus)

# add_corpus_test(SCRIPT NAME BUDGET TARGETS target... [ARGUMENTS argument...])
function(add_corpus_test script name budget)
  cmake_parse_arguments(PARSE_ARGV 3 test "" "" "TARGETS;ARGUMENTS")
  list(TRANSFORM test_TARGETS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_test(NAME ${script}.${name} COMMAND_EXPAND_LISTS
    COMMAND ${CUCHK_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py --rewrite $<TARGET_FILE:rewrite>
            --tools ${CUDAToolkit_BIN_DIR} --budget ${budget} --objects ${objects} ${test_ARGUMENTS})
  set_tests_properties(${script}.${name} PROPERTIES LABELS corpus)
  if(name MATCHES inside)
    add_dependencies(corpus ${test_TARGETS})
  else()
    add_dependencies(small_corpus ${test_TARGETS})
  endif()
endfunction()

set(indirect "=it calls a function through a pointer")
add_corpus_test(corpus sample 20000 TARGETS sample ARGUMENTS --unchecked call_through_pointer${indirect})
add_corpus_test(corpus sample_debug 12000 TARGETS sample_debug ARGUMENTS --unchecked call_through_pointer${indirect})
add_corpus_test(corpus helpers_debug 12000 TARGETS helpers_debug)
add_corpus_test(corpus sample_rdc 6000 TARGETS sample_rdc
  ARGUMENTS --linked --unchecked call_through_pointer${indirect})
add_corpus_test(identity sample 6000 TARGETS sample ARGUMENTS --fewest 5)

add_corpus_test(corpus inside 70000 TARGETS gpu_inside ARGUMENTS --unchecked apply${indirect} apply_at${indirect})
add_corpus_test(corpus inside_debug 20000 TARGETS gpu_inside_debug)
add_corpus_test(corpus inside_rdc 14000 TARGETS gpu_inside_rdc ARGUMENTS --linked)
add_corpus_test(corpus inside_races 30000 TARGETS gpu_races)
add_corpus_test(corpus inside_order 9000 TARGETS gpu_order_old_target)
add_corpus_test(identity inside 40000 TARGETS gpu_inside ARGUMENTS --fewest 30)

if(CUCHK_BUILD_EXAMPLES)
  set(examples brighten one_block last_block starter)
  if(TARGET gemv)
    list(APPEND examples gemv)
  endif()
  add_corpus_test(corpus examples 10000 TARGETS ${examples})
  add_corpus_test(corpus examples_rdc 21000 TARGETS dot ARGUMENTS --linked)
endif()

# Nothing else compiles these files in these ways, and it takes minutes.
if("$ENV{CUCHK_WHOLE_CORPUS}" STREQUAL 1)
  set(sources ../gpu/inside/thrust_and_cub.cu ../gpu/inside/hardware.cu ../../examples/brighten/brighten.cu
    ../../examples/last_block/last_block.cu ../../examples/one_block/one_block.cu)
  foreach(way debug rdc)
    add_library(more_${way} OBJECT ${sources})
    target_link_libraries(more_${way} PRIVATE cuchk::auto cuchk_gpu_test)
  endforeach()
  target_compile_options(more_debug PRIVATE ${debug})
  set_target_properties(more_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  # Under -G, nvcc passes the address of a constructor within CUCHK_MAP.
  if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA)
    set(unchecked brighten${indirect})
  endif()
  add_corpus_test(corpus more_debug 0 TARGETS more_debug ARGUMENTS --unchecked ${unchecked})
  add_corpus_test(corpus more_rdc 0 TARGETS more_rdc)
endif()

add_test(NAME corpus.linked_units COMMAND sample_rdc)
set_tests_properties(corpus.linked_units PROPERTIES LABELS corpus)

add_subdirectory(unit)

# The library runs against a stand-in for CUDA, so it is compiled again, with sanitizers and without cudart.
file(GLOB support_sources CONFIGURE_DEPENDS *.c standin/*.c)

function(add_sanitized_core name)
  set(flags ${ARGN} -fno-sanitize-recover=all)
  add_library(${name}_options INTERFACE)
  target_compile_options(${name}_options INTERFACE ${flags} -O0 -g1)
  # Older sanitizers cannot start where the kernel places a position-independent program freely.
  target_link_options(${name}_options INTERFACE ${flags} -no-pie)
  target_include_directories(${name}_options INTERFACE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name}_options INTERFACE CUDA::toolkit cuchk_warnings PkgConfig::CHECK Threads::Threads m)

  add_library(${name} OBJECT ${CUCHK_SOURCES})
  target_compile_definitions(${name} PRIVATE malloc=standin_malloc calloc=standin_calloc)
  target_link_libraries(${name} PUBLIC ${name}_options)
  add_library(${name}_support OBJECT ${support_sources})
  target_link_libraries(${name}_support PUBLIC ${name}_options)
endfunction()

# LeakSanitizer needs ptrace, which some containers refuse, so it has a label of its own.
function(add_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp)
  add_executable(unit_${name} ${sources})
  target_link_libraries(unit_${name} PRIVATE unit_core unit_core_support)
  foreach(label unit leaks)
    add_test(NAME ${label}.${name} COMMAND unit_${name})
    set_tests_properties(${label}.${name} PROPERTIES LABELS ${label}
                         ENVIRONMENT ASAN_OPTIONS=detect_leaks=$<STREQUAL:${label},leaks>)
  endforeach()
endfunction()

add_sanitized_core(unit_core -fsanitize=address,undefined)
add_unit_tests(macros)
add_unit_tests(rules)
add_unit_tests(threads)

if(TARGET cuchk_auto)
  add_unit_tests(auto)
  get_target_property(auto_sources cuchk_auto SOURCES)
  target_sources(unit_auto PRIVATE ${auto_sources})
  set_source_files_properties(${auto_sources} PROPERTIES COMPILE_DEFINITIONS malloc=standin_malloc)
  target_include_directories(unit_auto SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src/auto/include)
  target_link_options(unit_auto PRIVATE $<TARGET_PROPERTY:cuchk_auto,INTERFACE_LINK_OPTIONS>)
  target_link_libraries(unit_auto PRIVATE ${CUCHK_BACKTRACE_LIBRARY} stdc++)
endif()

# ThreadSanitizer does not start in every container either.
add_sanitized_core(threads_core -fsanitize=thread)
target_compile_definitions(threads_core_support PRIVATE STANDIN_UNDER_TSAN)
add_executable(threads_stress threads/stress.c)
target_link_libraries(threads_stress PRIVATE threads_core threads_core_support)
add_test(NAME threads.stress COMMAND threads_stress)
set_tests_properties(threads.stress PROPERTIES LABELS threads ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)

cmake_minimum_required(VERSION 3.25)
project(cuchk VERSION 1.0.0 DESCRIPTION "Checked CUDA helpers that explain each failure" LANGUAGES C)

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CUCHK_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CUCHK_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

find_package(CUDAToolkit 12.0 REQUIRED)
find_package(Threads REQUIRED)
include(GNUInstallDirs)

# Link privately to get the project's warnings.
add_library(cuchk_warnings INTERFACE)
target_compile_options(cuchk_warnings INTERFACE
  "$<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CUCHK_WERROR})

add_subdirectory(src)

if(BUILD_TESTING OR CUCHK_BUILD_EXAMPLES)
  set(CMAKE_CUDA_ARCHITECTURES 75 90 CACHE STRING "")
  enable_language(CXX CUDA)
endif()
if(BUILD_TESTING)
  enable_testing()
endif()
if(CUCHK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

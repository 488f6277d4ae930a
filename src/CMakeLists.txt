file(GLOB CUCHK_SOURCES CONFIGURE_DEPENDS platform/*.c report/*.c rules/*.c runtime/*.c guard/*.c api/*.c)
set(CUCHK_SOURCES ${CUCHK_SOURCES} PARENT_SCOPE)

add_library(cuchk STATIC ${CUCHK_SOURCES})
add_library(cuchk::cuchk ALIAS cuchk)
set_target_properties(cuchk PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_include_directories(cuchk
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cuchk PUBLIC CUDA::cudart_static PRIVATE Threads::Threads $<BUILD_INTERFACE:cuchk_warnings>)

add_subdirectory(auto)
add_subdirectory(cli)

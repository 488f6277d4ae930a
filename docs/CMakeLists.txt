find_package(Doxygen QUIET)
if(DOXYGEN_FOUND)
  configure_file(Doxyfile.in Doxyfile @ONLY)
  add_custom_target(docs COMMAND Doxygen::doxygen Doxyfile
    COMMENT "Writing ${CMAKE_CURRENT_BINARY_DIR}/html/index.html" VERBATIM)
endif()

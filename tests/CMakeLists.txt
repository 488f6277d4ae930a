find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_subdirectory(unit)
add_subdirectory(cli)
add_subdirectory(gpu)
add_subdirectory(compile)
add_subdirectory(install)
add_subdirectory(bench)

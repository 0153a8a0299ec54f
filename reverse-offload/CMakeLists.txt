add_subdirectory(device)
add_subdirectory(server)
add_subdirectory(clang-plugin)
add_subdirectory(fortran)

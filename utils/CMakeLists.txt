add_subdirectory(wrappers)
add_subdirectory(bench)

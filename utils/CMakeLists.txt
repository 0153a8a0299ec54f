add_subdirectory(backhaul)
add_subdirectory(wrappers)
add_subdirectory(bench)

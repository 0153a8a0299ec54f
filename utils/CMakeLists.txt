add_subdirectory(tools/backhaul)
add_subdirectory(tools/wrappers)
add_subdirectory(bench)

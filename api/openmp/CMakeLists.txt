add_library(backhaul-openmp STATIC LaunchGeometry.cpp)
target_link_libraries(backhaul-openmp PUBLIC backhaul-common)

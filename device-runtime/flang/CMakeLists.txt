# Builds the Fortran module, and the code that backhaul-flang links into programs.

if(NOT BACKHAUL_FLANG)
  return()
endif()

set(destination ${BACKHAUL_CLANG${BACKHAUL_FLANG_RELEASE}_FOLDER})
set(folder ${PROJECT_BINARY_DIR}/${destination})
set(source ${PROJECT_SOURCE_DIR}/reverse-offload/backhaul.f90)
set(module ${folder}/include/backhaul.mod)
set(library ${folder}/libbackhaul-fortran.a)
add_library(backhaul-flang-host OBJECT
  HostFallback.cpp ${PROJECT_SOURCE_DIR}/reverse-offload/server/fortran/Statements.cpp)
target_link_libraries(backhaul-flang-host PRIVATE backhaul-flags)
# The linker takes each of these objects only if the program needs it.
set_target_properties(backhaul-flang-host PROPERTIES UNITY_BUILD OFF)
set(objects $<TARGET_OBJECTS:backhaul-flang-host>)
add_custom_command(OUTPUT ${library} BYPRODUCTS ${module} backhaul.o
  COMMAND ${BACKHAUL_FLANG} -O2 -fPIC -fopenmp -module-dir ${folder}/include
          -c ${source} -o backhaul.o
  COMMAND ${CMAKE_AR} crs ${library} backhaul.o ${objects}
  DEPENDS ${source} backhaul-flang-host ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)

# The CPU device's runtime is an object file rather than an archive, so that the
# linker always takes its definitions in place of libomp's.
set(runtime ${folder}/flang-cpu-runtime.o)
add_library(backhaul-flang-cpu-runtime OBJECT CPURuntime.cpp)
target_link_libraries(backhaul-flang-cpu-runtime PRIVATE backhaul-flags)
add_custom_command(OUTPUT ${runtime}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:backhaul-flang-cpu-runtime> ${runtime}
  DEPENDS backhaul-flang-cpu-runtime $<TARGET_OBJECTS:backhaul-flang-cpu-runtime>
  VERBATIM)

add_custom_target(backhaul-fortran ALL DEPENDS ${library} ${runtime})
install(FILES ${library} ${runtime} DESTINATION ${destination})
install(FILES ${module} DESTINATION ${destination}/include)

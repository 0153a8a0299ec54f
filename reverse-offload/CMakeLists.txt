add_subdirectory(client)
add_subdirectory(server)

# The module's source also serves other compilers than flang.
configure_file(backhaul.f90 ${BACKHAUL_INCLUDE_DIR}/backhaul.f90 COPYONLY)

# The table of the LLVM releases that Backhaul supports. File names, targets,
# wrappers, package dependencies and messages are all derived from its rows.
#
# backhaul_release(MAJOR SOVERSION EXPORTS ROLE...) adds a row. Backhaul provides
# libomptarget.so.SOVERSION for it, with the functions that are listed in the file
# api/openmp/entry/EXPORTS. The roles say what else is built for the release:
#
#   CLANG       A clang plugin, client bitcode, configuration files and wrappers.
#   DEFAULT     Backhaul itself is built with this release, and comes with its libomp.
#               Its files and wrappers have no release number in their names.
#   JIT         The JIT worker links this release's libLLVM.
#   FLANG       backhaul-flang and the Fortran module. This role needs CLANG.
#   LIBOFFLOAD  libLLVMOffload.so.SOVERSION, built with this release's headers.
#
# Any number of rows may have the role CLANG. Each other role is in exactly one row.
# BACKHAUL_<ROLE>_RELEASE lists the releases that have a role.
macro(backhaul_release major soversion exports)
  list(APPEND BACKHAUL_RELEASES ${major})
  set(BACKHAUL_LLVM${major}_SOVERSION ${soversion})
  set(BACKHAUL_LLVM${major}_EXPORTS ${exports})
  foreach(role ${ARGN})
    list(APPEND BACKHAUL_${role}_RELEASE ${major})
  endforeach()
endmacro()

backhaul_release(18 18.1 exports-19.txt)
backhaul_release(19 19.1 exports-19.txt CLANG DEFAULT JIT)
backhaul_release(20 20.1 exports-22.txt CLANG)
backhaul_release(21 21.1 exports-22.txt CLANG)
backhaul_release(22 22.1 exports-22.txt CLANG FLANG LIBOFFLOAD)
backhaul_release(23 23.1 exports-22.txt)

# Messages name the compilers in this form, as in "clang 18 to 23".
list(GET BACKHAUL_RELEASES 0 -1 BACKHAUL_RELEASES_TEXT)
list(JOIN BACKHAUL_RELEASES_TEXT " to " BACKHAUL_RELEASES_TEXT)

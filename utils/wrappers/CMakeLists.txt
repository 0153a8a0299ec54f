# The clang configuration file, and the compiler wrappers that use it.

configure_file(backhaul.cfg.in ${BACKHAUL_LIB_DIR}/backhaul.cfg @ONLY)

# One run path then serves both libraries, and never leads to LLVM's libomptarget.
file(CREATE_LINK ${LLVM_LIBRARY_DIR}/libomp.so.5 ${BACKHAUL_LIB_DIR}/libomp.so.5 SYMBOLIC)

function(backhaul_add_wrapper name WRAPPED_COMPILER)
  configure_file(compiler.sh.in ${BACKHAUL_BIN_DIR}/${name} @ONLY)
  install(PROGRAMS ${BACKHAUL_BIN_DIR}/${name} DESTINATION bin)
endfunction()
backhaul_add_wrapper(backhaul-cc ${BACKHAUL_CLANG})
backhaul_add_wrapper(backhaul-c++ ${BACKHAUL_CLANGXX})

install(FILES ${BACKHAUL_LIB_DIR}/backhaul.cfg ${BACKHAUL_LIB_DIR}/libomp.so.5
  DESTINATION lib/backhaul)

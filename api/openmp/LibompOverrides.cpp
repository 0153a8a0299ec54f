//===- LibompOverrides.cpp - Routines that libomp defines too -------------===//
//
// A program binds these routines to libomp, which forwards them to a library
// that was loaded after itself. A preloaded runtime comes before libomp, so it
// also defines them under libomp's symbol version, and takes the calls
// directly.
//
//===----------------------------------------------------------------------===//

#define OVERRIDE(Name)                                                         \
  extern "C"                                                                   \
      [[gnu::naked, gnu::visibility("default")]] void override_##Name() {      \
    asm("jmp " #Name "@PLT\n.symver override_" #Name ", " #Name "@VERSION");   \
  }

OVERRIDE(omp_get_device_from_uid)
OVERRIDE(omp_get_interop_int)
OVERRIDE(omp_get_interop_name)
OVERRIDE(omp_get_interop_ptr)
OVERRIDE(omp_get_interop_str)
OVERRIDE(omp_get_interop_type_desc)
OVERRIDE(omp_get_uid_from_device)

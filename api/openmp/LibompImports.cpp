//===- LibompImports.cpp - Calling the program's own libomp ---------------===//
//
// Each toolchain has its own libomp, and they do not even share a SONAME. A
// process must run only one, and a program may need functions that an older one
// lacks. So the runtime links none. This file defines the functions that the
// runtime calls, and forwards them to the libomp that the program has loaded.
//
//===----------------------------------------------------------------------===//

#include "Toolchains.h"
#include "api/openmp/Failure.h"
#include "common/process/Libomp.h"
#include "common/process/LoaderLock.h"
#include "common/process/Teardown.h"
#include "common/process/Trampoline.h"

#include "llvm/Support/Path.h"

#include <dlfcn.h>

namespace backhaul {
namespace {

struct ImportsTy {
  Error bind();

  OnceTy Binding;
  void *Handle = nullptr;
  unique_function<void()> Destructors;
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define IMPORT(Name) void *Name = nullptr;
#include "api/openmp/LibompImports.def"
};

} // namespace

/// Returns a handle that keeps the program's libomp loaded, or else loads the
/// one that comes with Backhaul.
static void *openLibomp() {
  if (auto Visible = LoadedObjectTy::containing(
          dlsym(RTLD_DEFAULT, "__kmpc_get_target_offload")))
    return dlopen(Visible->getPath().data(), RTLD_LAZY | RTLD_NOLOAD);
  // From here on libomp becomes global, so that a library that is opened later
  // uses it too, even if it brings a libomp of another name.
  for (const char *Name : {"libomp.so", "libomp.so.5", "libiomp5.so"})
    if (void *Handle = dlopen(Name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL))
      return Handle;
  StringRef Folder = llvm::sys::path::parent_path(
      LoadedObjectTy::defining(openLibomp).getPath());
  return dlopen((Folder + "/" BACKHAUL_LIBOMP_NAME).str().c_str(),
                RTLD_LAZY | RTLD_GLOBAL);
}

Error ImportsTy::bind() {
  Handle = openLibomp();
  if (!Handle)
    return makeError("the program has no libomp, and Backhaul's cannot be "
                     "loaded: {0}",
                     dlerror());
  auto Libomp = LoadedObjectTy::ofHandle(Handle);
  // A libomp that was built without OMPT has no tool to connect to.
  ompt_libomp_connect = reinterpret_cast<void *>(+[] {});
  // Before release 18, libomp has no thread limit for a single task.
  __kmpc_set_thread_limit = reinterpret_cast<void *>(+[] {});
#define IMPORT(Name)                                                           \
  if (void *Function = dlsym(Handle, #Name))                                   \
    (Name) = Function;                                                         \
  if (!(Name))                                                                 \
    return makeError("{0} lacks " #Name "; {1}", Libomp.getPath(),             \
                     UseKnownCompiler);
#include "api/openmp/LibompImports.def"
  // The loader does not know that the runtime depends on libomp, and so could
  // run libomp's destructors first.
  Destructors = process::postponeDestructorsOf(Libomp);
  return Error::success();
}

static const ImportsTy &getImports() {
  auto &Imports = immortal<ImportsTy>();
  if (!Imports.Binding.hasSucceeded())
    if (Error Err = onceUnderLoaderLock(Imports.Binding,
                                        [&] { return Imports.bind(); }))
      omptarget::die(std::move(Err));
  return Imports;
}

LoadedObjectTy getLibomp() {
  return LoadedObjectTy::ofHandle(getImports().Handle);
}

void runLibompDestructors() {
  if (auto &Imports = immortal<ImportsTy>(); Imports.Binding.hasSucceeded())
    Imports.Destructors();
}

#define IMPORT(Name)                                                           \
  extern "C" [[gnu::used]] void *find_##Name() { return getImports().Name; }   \
  void call_##Name() asm(#Name);                                               \
  BACKHAUL_TRAMPOLINE(call_##Name, find_##Name)
#include "api/openmp/LibompImports.def"

} // namespace backhaul

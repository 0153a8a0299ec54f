//===- ReleaseGuard.cpp - The library that compilers load -----------------===//
//
// The plugin uses clang's internals, so under another release it would crash,
// or fail to load with a message about some mangled name. This small library
// uses none of them. It loads the plugin only if the release is the right one.
//
//===----------------------------------------------------------------------===//

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>

/// Part of LLVM's C interface, which is the same in all releases. It is null in
/// a statically linked clang that does not export it.
extern "C" [[gnu::weak]] void LLVMGetVersion(unsigned *Major, unsigned *Minor,
                                             unsigned *Patch);

namespace {

[[noreturn]] void refuse(const std::string &Message) {
  (void)std::fprintf(stderr, "error: %s\n", Message.c_str());
  std::_Exit(1);
}

void *loadPlugin() noexcept {
  unsigned Release = BACKHAUL_RELEASE;
  if (LLVMGetVersion)
    LLVMGetVersion(&Release, nullptr, nullptr);
  if (Release != BACKHAUL_RELEASE)
    refuse("this plugin or configuration file of Backhaul's is for LLVM " +
           std::to_string(BACKHAUL_RELEASE) + ", but the compiler is LLVM " +
           std::to_string(Release) +
           "; 'backhaul info' lists the releases that have one");
  void *Plugin = dlopen("$ORIGIN/unguarded-plugin.so", RTLD_LAZY);
  if (!Plugin)
    refuse(std::string("cannot load Backhaul's plugin: ") + dlerror());
  return Plugin;
}

/// Loading the plugin registers its front end with clang.
void *const Plugin = loadPlugin();

} // namespace

/// The real function returns a structure whose size depends on the release. The
/// x86-64 ABI passes the address of such a result in, and returns it.
extern "C" [[gnu::visibility("default")]] void *
llvmGetPassPluginInfo(void *Result) {
  return reinterpret_cast<void *(*)(void *)>(dlsym(Plugin, __func__))(Result);
}

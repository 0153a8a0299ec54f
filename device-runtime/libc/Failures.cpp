//===- Failures.cpp - abort, assert and C++'s fatal errors ----------------===//
//
// All end in the driver's assertion call. Unlike a trap, it prints a message
// and the kernel's earlier output.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {

extern "C" {

[[noreturn]] void __assertfail(const char *Condition, const char *File,
                               unsigned Line, const char *Function,
                               size_t CharacterSize);

[[noreturn]] void __assert_fail(const char *Condition, const char *File,
                                unsigned Line, const char *Function) {
  __assertfail(Condition, File, Line, Function ? Function : "", 1);
}

[[noreturn]] void abort() { fail("abort", "the kernel does not call abort"); }

[[noreturn]] void __cxa_pure_virtual() {
  fail("a virtual call", "the function is not pure virtual");
}

[[noreturn]] void __cxa_deleted_virtual() {
  fail("a virtual call", "the function is not deleted");
}

[[noreturn]] void __cxa_throw_bad_array_new_length() {
  fail("operator new[]", "the array's length is valid");
}

} // extern "C"

void fail(const char *Function, const char *Expectation) {
  __assert_fail(Expectation, "device library", 0, Function);
}

} // namespace backhaul::libc

// libstdc++'s headers call these instead of throwing. A kernel can catch no
// exception, so each ends it, and passes on the exception's text.
namespace std {

#define BACKHAUL_DEFINE_THROW(Name, Parameter, Text)                           \
  [[noreturn]] void __throw_##Name(Parameter) {                                \
    backhaul::libc::fail(Text, "the kernel throws no std::" #Name);            \
  }

BACKHAUL_DEFINE_THROW(bad_alloc, void, "libstdc++")
BACKHAUL_DEFINE_THROW(bad_array_new_length, void, "libstdc++")
BACKHAUL_DEFINE_THROW(bad_cast, void, "libstdc++")
BACKHAUL_DEFINE_THROW(bad_function_call, void, "libstdc++")
BACKHAUL_DEFINE_THROW(domain_error, const char *What, What)
BACKHAUL_DEFINE_THROW(invalid_argument, const char *What, What)
BACKHAUL_DEFINE_THROW(length_error, const char *What, What)
BACKHAUL_DEFINE_THROW(logic_error, const char *What, What)
BACKHAUL_DEFINE_THROW(out_of_range, const char *What, What)
BACKHAUL_DEFINE_THROW(overflow_error, const char *What, What)
BACKHAUL_DEFINE_THROW(range_error, const char *What, What)
BACKHAUL_DEFINE_THROW(runtime_error, const char *What, What)
BACKHAUL_DEFINE_THROW(underflow_error, const char *What, What)

/// Filling in the format would put snprintf into every kernel that calls at().
[[noreturn]] void __throw_out_of_range_fmt(const char *Format, ...) {
  __throw_out_of_range(Format);
}

[[noreturn]] void __glibcxx_assert_fail(const char *File, int Line,
                                        const char *Function,
                                        const char *Condition) {
  backhaul::libc::__assert_fail(Condition ? Condition : "false",
                                File ? File : "", Line, Function);
}

[[noreturn]] void terminate() {
  backhaul::libc::fail("std::terminate", "the kernel does not terminate");
}

} // namespace std

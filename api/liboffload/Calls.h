//===- Calls.h - What implements the entry points ---------------*- C++ -*-===//
//
// Declares the function that implements each entry point listed in Calls.def.
// EntryPoints.cpp wraps these functions with validation and tracing.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_LIBOFFLOAD_CALLS_H
#define BACKHAUL_API_LIBOFFLOAD_CALLS_H

#include "api/liboffload/Errors.h"

#include "llvm/ADT/SmallString.h"

#include <cstring>

#define BACKHAUL_UNPARENTHESIZE(...) __VA_ARGS__

namespace backhaul::liboffload {

struct SessionTy;

/// The bytes that a query returns.
using PropertyTy = llvm::SmallString<32>;

/// OffloadAPI.h fixes each property's type, so callers must name T explicitly.
template <typename T> PropertyTy makeProperty(std::type_identity_t<T> Value) {
  return StringRef(reinterpret_cast<const char *>(&Value),
                   sizeof(T)); // NOLINT(bugprone-sizeof-expression)
}

inline PropertyTy makeTextProperty(StringRef Text) {
  return {Text, StringRef("", 1)};
}

inline Error refuseEnumerator(int Value, StringRef Type) {
  return fail(OL_ERRC_INVALID_ENUMERATION, "{0} is no {1}", Value, Type);
}

#define OFFLOAD_QUERY(Kind, kind, ObjectTy, Object, CHECK)                     \
  Expected<PropertyTy> describe(SessionTy &Session, ObjectTy Object,           \
                                ol_##kind##_info_t Name);
#define OFFLOAD_CALL(Name, name, Function, Parameters, Arguments, Checks)      \
  Error Function(SessionTy &Session, BACKHAUL_UNPARENTHESIZE Parameters);
#include "api/liboffload/Calls.def"

Error getInfo(SessionTy &Session, auto Object, auto Name, size_t Size,
              void *Value) {
  Expected<PropertyTy> Property = describe(Session, Object, Name);
  if (!Property)
    return Property.takeError();
  if (Size < Property->size())
    return fail(OL_ERRC_INVALID_SIZE, "the value takes {0} bytes, not {1}",
                Property->size(), Size);
  std::memcpy(Value, Property->data(), Property->size());
  return Error::success();
}

Error getInfoSize(SessionTy &Session, auto Object, auto Name, size_t *Size) {
  Expected<PropertyTy> Property = describe(Session, Object, Name);
  if (Property)
    *Size = Property->size();
  return Property.takeError();
}

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_CALLS_H

//===- InteropRoutines.cpp - An interop object's properties ---------------===//

#include "api/openmp/entry/InteropObject.h"

#include <omp.h>
#include <variant>

namespace backhaul::omptarget {
namespace {

/// A property's value, or std::monostate if the object has none.
using PropertyTy =
    std::variant<std::monostate, omp_intptr_t, void *, const char *>;

struct PropertyInfoTy {
  const char *Name;
  const char *Type;
  /// The return code for a query that asks for the wrong type.
  omp_interop_rc_t TypeCode;
};

/// Property -1, omp_ipr_fr_id, comes first, then -2, and so on.
constexpr PropertyInfoTy Properties[] = {
    {"fr_id", "omp_interop_fr_t", omp_irc_type_int},
    {"fr_name", "const char *", omp_irc_type_str},
    {"vendor", "int", omp_irc_type_int},
    {"vendor_name", "const char *", omp_irc_type_str},
    {"device_num", "int", omp_irc_type_int},
    {"platform", "N/A", omp_irc_type_int},
    {"device", "int", omp_irc_type_int},
    {"device_context", "void *", omp_irc_type_ptr},
    {"targetsync", "void *", omp_irc_type_ptr}};

const PropertyInfoTy *findProperty(omp_interop_property_t Property) {
  return Property < 0 && Property >= omp_ipr_first ? &Properties[-Property - 1]
                                                   : nullptr;
}

PropertyTy readProperty(const InteropTy &Interop,
                        omp_interop_property_t Property) {
  if (Property == omp_ipr_device_num)
    return omp_intptr_t{Interop.Device.getNumber()};
  GenericDeviceTy &Device = Interop.Device.getGeneric();
  const DeviceInfoTy &Info = Device.getInfo();
  if (!Info.ForeignRuntime)
    return {};
  switch (Property) {
  case omp_ipr_fr_id:
    return omp_intptr_t{Info.ForeignRuntimeId};
  case omp_ipr_fr_name:
    return Info.ForeignRuntime;
  case omp_ipr_vendor:
    return omp_intptr_t{Info.VendorId};
  case omp_ipr_vendor_name:
    return Info.Vendor;
  case omp_ipr_device:
    return omp_intptr_t{Device.getNativeHandles().Device};
  case omp_ipr_device_context:
    return Device.getNativeHandles().Context;
  case omp_ipr_targetsync:
    return Interop.Stream->getNativeHandle();
  default:
    return {};
  }
}

template <typename T, omp_interop_rc_t TypeCode>
T getProperty(omp_interop_t Object, omp_interop_property_t Property,
              int *Code) {
  auto Answer = [Code](omp_interop_rc_t Outcome, T Value = {}) {
    if (Code)
      *Code = Outcome;
    return Value;
  };
  const PropertyInfoTy *Info = findProperty(Property);
  if (!Object)
    return Answer(omp_irc_empty);
  if (!Info)
    return Answer(omp_irc_out_of_range);
  if (Info->TypeCode != TypeCode)
    return Answer(Info->TypeCode);
  PropertyTy Value = readProperty(*static_cast<InteropTy *>(Object), Property);
  T *Result = std::get_if<T>(&Value);
  return Result ? Answer(omp_irc_success, *Result) : Answer(omp_irc_no_value);
}

} // namespace

BACKHAUL_EXPORT omp_intptr_t omp_get_interop_int(
    omp_interop_t Object, omp_interop_property_t Property, int *Code) {
  return getProperty<omp_intptr_t, omp_irc_type_int>(Object, Property, Code);
}

BACKHAUL_EXPORT void *omp_get_interop_ptr(omp_interop_t Object,
                                          omp_interop_property_t Property,
                                          int *Code) {
  return getProperty<void *, omp_irc_type_ptr>(Object, Property, Code);
}

BACKHAUL_EXPORT const char *omp_get_interop_str(omp_interop_t Object,
                                                omp_interop_property_t Property,
                                                int *Code) {
  return getProperty<const char *, omp_irc_type_str>(Object, Property, Code);
}

BACKHAUL_EXPORT const char *
omp_get_interop_name(omp_interop_t, omp_interop_property_t Property) {
  const PropertyInfoTy *Info = findProperty(Property);
  return Info ? Info->Name : nullptr;
}

BACKHAUL_EXPORT const char *
omp_get_interop_type_desc(omp_interop_t, omp_interop_property_t Property) {
  const PropertyInfoTy *Info = findProperty(Property);
  return Info ? Info->Type : nullptr;
}

} // namespace backhaul::omptarget

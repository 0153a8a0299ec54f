//===- Region.h - What the clang plugin compiles into a program -*- C++ -*-===//
//
// The contract between the clang plugin, the device client and the server for
// one `target device(ancestor: 1)` region. Users' binaries embed all of it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_PROTOCOL_REGION_H
#define BACKHAUL_REVERSE_OFFLOAD_PROTOCOL_REGION_H

#include <stdint.h>

namespace backhaul::reverse {

/// The version of everything in this folder. A change that an existing binary
/// could notice needs a new number, and the server must go on serving the old
/// one.
constexpr uint32_t ProtocolVersion = 1;

/// Bits of ItemTy::Type. Those that OpenMP has keep clang's values.
enum ItemFlags : uint64_t {
  /// Copy from the device to the host before the region runs.
  ItemTo = 0x1,
  /// Copy from the host to the device afterwards.
  ItemFrom = 0x2,
  /// Copy even if the item resolves to an original host object.
  ItemAlways = 0x4,
  /// The item yields the next argument of RegionTy::Entry.
  ItemParameter = 0x20,
  /// The item gets host storage of its own, whatever else is mapped.
  ItemPrivate = 0x80,
  /// Base is the argument itself; Begin and Size are zero.
  ItemLiteral = 0x100,
  /// No clause names the item, so it may be mapped in part.
  ItemImplicit = 0x200,
  /// The item must resolve to an original host object.
  ItemPresent = 0x1000,
  /// The item describes a pointer to attach; see ItemTy.
  ItemAttach = 0x4000,
};

/// The top 16 bits of ItemTy::Type hold one more than an index into
/// RegionTy::ItemNames, or zero for an item without a name.
constexpr unsigned ItemNameShift = 48;

/// One list item. All addresses are generic device addresses, of any memory
/// that the calling thread can reach.
///
/// A mapped item covers [Begin, Begin + Size). If that range lies in a host
/// mapping it resolves to the original host object; otherwise it gets temporary
/// storage. Items that overlap share storage, so an item without To or From
/// that spans a structure's mapped members keeps them in one piece. The order
/// of items matters only for the order of arguments. The argument is the host
/// address that corresponds to Base: host(Begin) - (Begin - Base).
///
/// A mapped item of size zero is a pointer to translate. If Begin lies in
/// another item or in a host mapping, the argument is as above; if not, it is
/// Base unchanged.
///
/// For ItemAttach, Begin is the address of a pointer, Base is its value, and
/// Size is the distance (modulo 2^64) from that value to the mapped pointee.
/// While the region runs, the host's copy of the pointer leads to the host's
/// copy of the pointee. The device's pointer keeps its value. The item has no
/// effect unless both pointer and pointee are on the host.
struct alignas(16) ItemTy {
  uint64_t Base;
  uint64_t Begin;
  uint64_t Size;
  uint64_t Type;
};
static_assert(sizeof(ItemTy) == 32);

/// The host's half of a region.
struct RegionTy {
  /// The same in the host and device compilations. Within one executable or
  /// shared library, regions with equal ids are interchangeable.
  uint64_t Id;
  /// Runs the body. An exception may escape; the server reports it.
  void (*Entry)(void **Arguments);
  /// ";file;function;line;column;;", as in clang's ident_t.
  const char *Location;
  const char *const *ItemNames;
  uint32_t NumItemNames;
  uint32_t NumArguments;
};
static_assert(sizeof(RegionTy) == 40);

/// A region is announced by an ordinary offload entry, so that it is registered
/// and unregistered with its library: the address leads to the RegionTy, the
/// size is that of RegionTy, the flags are RegionEntryFlag, and the data field
/// is ProtocolVersion.
constexpr uint32_t RegionEntryFlag = 1U << 30;
/// The entry's name. No image defines it, so another runtime refuses the
/// program with this text.
constexpr char RegionEntryName[] = "reverse_offload_needs_the_Backhaul_runtime";

/// Items whose number is known only at run time. Starts as all zeros.
struct ItemListTy {
  ItemTy *Items;
  uint64_t Size;
  uint64_t Capacity;
};

} // namespace backhaul::reverse

// The device client's entry points. The clang plugin links the client into each
// device module that refers to one of the client's functions.
extern "C" {
/// Runs the region on the host and returns when its results have arrived.
void __backhaul_reverse_call(uint64_t RegionId,
                             const backhaul::reverse::ItemTy *Items,
                             uint64_t NumItems);
/// Appends to \p List, which grows on the device heap.
void __backhaul_reverse_push(backhaul::reverse::ItemListTy *List, uint64_t Base,
                             uint64_t Begin, uint64_t Size, uint64_t Type);
/// As __backhaul_reverse_call, and then frees the list's storage.
void __backhaul_reverse_call_list(uint64_t RegionId,
                                  backhaul::reverse::ItemListTy *List);
}

#endif // BACKHAUL_REVERSE_OFFLOAD_PROTOCOL_REGION_H

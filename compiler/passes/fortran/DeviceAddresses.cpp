//===- DeviceAddresses.cpp - use_device_addr of a descriptor --------------===//
//
// For an allocatable, a pointer or an assumed-shape array in use_device_addr,
// flang asks the runtime for the device's copy of the descriptor, and reads
// that on the host. The host cannot read a GPU's memory, and often the copy
// does not hold the device address anyway. Here the region gets a descriptor on
// the host's stack instead, which points to the device's elements.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/MapItems.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace backhaul::plugin::fortran {

/// Returns the type of the descriptor at \p Address, or null if there is none.
static Type *findDescriptorType(Value *Address) {
  SmallVector<Type *> Types;
  if (auto *Local = dyn_cast<AllocaInst>(Address))
    Types.push_back(Local->getAllocatedType());
  else if (auto *Global = dyn_cast<GlobalVariable>(Address))
    Types.push_back(Global->getValueType());
  else if (!isa<Constant>(Address))
    for (User *Use : Address->users())
      if (auto *Field = dyn_cast<GetElementPtrInst>(Use))
        Types.push_back(Field->getSourceElementType());
  auto *Found = find_if(Types, isDescriptor);
  return Found == Types.end() ? nullptr : *Found;
}

/// Whether \p Address is that of an element of the array of base addresses that
/// \p Start gets.
static bool isBaseOf(CallBase &Start, Value *Address) {
  constexpr unsigned BasesOperand = 3;
  return getUnderlyingObject(Address) ==
         getUnderlyingObject(Start.getArgOperand(BasesOperand));
}

/// Returns the first element that the construct names of the array that
/// \p Descriptor describes, or null if it has no item for the elements.
static Value *findFirstElement(CallBase &Start, ArrayRef<MapItemTy> Items,
                               Value *Descriptor) {
  for (const MapItemTy &Item : Items)
    if (isBaseOf(Start, Item.Base->getPointerOperand()) &&
        Item.getBase()->stripPointerCasts() ==
            Descriptor->stripPointerCasts() &&
        getUnderlyingObject(Item.getBegin()) != getUnderlyingObject(Descriptor))
      return Item.getBegin();
  return nullptr;
}

/// Returns how far the device's copy of \p Host lies from it, or zero if there
/// is none.
static Value *findShift(IRBuilder<> &B, CallBase &Start, Value *Host) {
  Module &M = *Start.getModule();
  Value *Device = Start.getArgOperand(1);
  Device = match(Device, m_AllOnes())
               ? B.CreateCall(M.getOrInsertFunction("omp_get_default_device",
                                                    B.getInt32Ty()))
               : B.CreateTrunc(Device, B.getInt32Ty());
  Value *Mapped =
      B.CreateCall(M.getOrInsertFunction("omp_get_mapped_ptr", B.getPtrTy(),
                                         B.getPtrTy(), B.getInt32Ty()),
                   {Host, Device});
  return B.CreateSelect(B.CreateIsNull(Mapped), B.getInt64(0),
                        B.CreatePtrDiff(B.getInt8Ty(), Mapped, Host));
}

/// \p Result is the runtime's answer for \p Descriptor.
static void replaceResult(CallBase &Start, ArrayRef<MapItemTy> Items,
                          LoadInst &Result, Value *Descriptor) {
  Type *Layout = findDescriptorType(Descriptor);
  if (!Layout || Result.use_empty())
    return;
  SmallVector<Use *> Uses(make_pointer_range(Result.uses()));
  IRBuilder<> B(Result.getNextNode());
  AllocaInst *Copy = allocateInFrame(*Start.getFunction(), Layout);
  B.CreateStore(B.CreateLoad(Layout, Descriptor), Copy);
  Value *Elements = B.CreateLoad(B.getPtrTy(), Copy);
  Value *First = findFirstElement(Start, Items, Descriptor);
  B.CreateStore(
      B.CreatePtrAdd(Elements, findShift(B, Start, First ? First : Elements)),
      Copy);
  // The answer is null for an absent argument, which `present` tests.
  Value *Mended = B.CreateSelect(B.CreateIsNull(&Result), &Result, Copy);
  for (Use *U : Uses)
    U->set(Mended);
}

void mendDeviceAddresses(CallBase &Start, ArrayRef<MapItemTy> Items) {
  for (const MapItemTy &Item : Items)
    if (Value *Slot = Item.Base->getPointerOperand(); isBaseOf(Start, Slot))
      for (User *Use : Slot->users())
        if (auto *Result = dyn_cast<LoadInst>(Use))
          replaceResult(Start, Items, *Result, Item.getBase());
}

} // namespace backhaul::plugin::fortran

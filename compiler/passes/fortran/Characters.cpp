//===- Characters.cpp - Mapping characters of a variable length -----------===//
//
// Flang computes the size and the offset of a descriptor's elements from their
// type. For `character(:)` and `character(*)`, that counts only one character
// for each element. The descriptor has the true size of an element.
//
//===----------------------------------------------------------------------===//

#include "abi/FortranDescriptor.h"
#include "compiler/passes/fortran/MapItems.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace backhaul::plugin::fortran {

/// Returns the size of the elements at \p Begin, which flang makes zero unless
/// they are allocated.
static SelectInst *findSize(Value *Begin) {
  for (User *Test : Begin->users())
    for (User *Size : Test->users())
      if (match(Size, m_Select(m_Specific(Test), m_Zero(), m_Value())))
        return cast<SelectInst>(Size);
  return nullptr;
}

/// Returns the size that flang has assumed for an element, if its type may be a
/// character, and otherwise zero. \p Section is null for a scalar.
static uint64_t findCharacterSize(GetElementPtrInst *Section,
                                  SelectInst &Size) {
  constexpr uint64_t LargestCharacter = 4;
  uint64_t Bytes = 0;
  if (!Section)
    match(Size.getFalseValue(), m_ConstantInt(Bytes));
  else if (Type *Element = Section->getSourceElementType();
           Element->isIntegerTy() && Section->getNumIndices() == 1)
    Bytes = Element->getIntegerBitWidth() / 8;
  return Bytes <= LargestCharacter ? Bytes : 0;
}

void mendCharacterLength(const MapItemTy &Item) {
  auto *Section = dyn_cast<GetElementPtrInst>(Item.getBegin());
  Value *Elements = Section ? Section->getPointerOperand() : Item.getBegin();
  if (!match(Elements, m_Load(m_Specific(Item.getBase()))))
    return;
  SelectInst *Size = findSize(Item.getBegin());
  uint64_t CharacterSize = Size ? findCharacterSize(Section, *Size) : 0;
  if (!CharacterSize)
    return;

  // An integer looks the same as a character, but its length comes out as one.
  IRBuilder<> B(cast<Instruction>(Elements));
  Value *ElementSize =
      B.CreateLoad(B.getInt64Ty(),
                   B.CreateConstGEP1_64(
                       B.getInt8Ty(), Item.getBase(),
                       offsetof(backhaul::fortran::DescriptorTy, ElementSize)));
  Value *Length = B.CreateUDiv(ElementSize, B.getInt64(CharacterSize));
  auto Scale = [&](Instruction &I, unsigned Operand) {
    B.SetInsertPoint(&I);
    I.setOperand(Operand, B.CreateMul(I.getOperand(Operand), Length));
  };
  Scale(*Size, /*Operand=*/2);
  if (Section)
    Scale(*Section, /*Operand=*/1);
}

} // namespace backhaul::plugin::fortran

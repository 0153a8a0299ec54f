//===- Characters.cpp - Mapping a character of deferred length ------------===//
//
// For an allocatable or pointer scalar, flang maps as many bytes as its type
// has. For `character(:)` that is only the first character.
//
//===----------------------------------------------------------------------===//

#include "abi/FortranDescriptor.h"
#include "compiler/passes/fortran/MapItems.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace backhaul::plugin::fortran {

void mendCharacterLength(const MapItemTy &Item) {
  constexpr uint64_t LargestCharacter = 4;
  if (!match(Item.getBegin(), m_Load(m_Specific(Item.getBase()))))
    return;
  // The size is zero unless the variable is allocated.
  for (User *Test : Item.getBegin()->users())
    for (User *Size : Test->users())
      if (uint64_t Bytes = 0; match(Size, m_Select(m_Specific(Test), m_Zero(),
                                                   m_ConstantInt(Bytes))) &&
                              Bytes && Bytes <= LargestCharacter) {
        // For a small type of another kind, this is the same size again.
        IRBuilder<> B(cast<Instruction>(Size));
        Size->setOperand(
            2, B.CreateLoad(B.getInt64Ty(),
                            B.CreateConstGEP1_64(
                                B.getInt8Ty(), Item.getBase(),
                                offsetof(backhaul::fortran::DescriptorTy,
                                         ElementSize))));
      }
}

} // namespace backhaul::plugin::fortran

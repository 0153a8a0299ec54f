//===- Sections.cpp - Where a mapped array section starts -----------------===//
//
// Flang computes the offset of a section's first element as
//
//   Offset(D) = Offset(D + 1) * Extent(D) + Start(D)
//
// but takes the extent of a dimension with a single subscript to be 1. Whatever
// is constant in this formula has been folded.
//
//===----------------------------------------------------------------------===//

#include "abi/FortranDescriptor.h"
#include "compiler/passes/fortran/MapItems.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace backhaul::plugin::fortran {

/// Returns the item as the program has written it, such as `a(1:n,j)`.
static StringRef getItemText(const MapItemTy &Item) {
  auto *Names =
      dyn_cast_or_null<GlobalVariable>(Item.findVariable(".offload_mapnames"));
  // Each name has the form ";file;item;line;column;;".
  SmallVector<StringRef> Fields;
  if (StringRef Name;
      Names &&
      getConstantStringInfo(
          Names->getInitializer()->getAggregateElement(Item.Index), Name))
    Name.split(Fields, ';');
  constexpr size_t FromEnd = 5;
  return Fields.size() < FromEnd ? "" : Fields[Fields.size() - FromEnd];
}

/// Returns for each subscript at the end of \p Text whether it is a range.
static SmallVector<bool> findRanges(StringRef Text) {
  SmallVector<bool> AreRanges;
  int Depth = 0;
  for (char Character : Text) {
    if (Character == '(' && !Depth)
      AreRanges = {false};
    else if (Character == ',' && Depth == 1)
      AreRanges.push_back(false);
    else if (Character == ':' && Depth == 1)
      AreRanges.back() = true;
    Depth += (Character == '(') - (Character == ')');
  }
  return Text.ends_with(")") ? AreRanges : SmallVector<bool>();
}

[[noreturn]] static void refuseSection(const MapItemTy &Item, StringRef Text) {
  reportFatalUsageError(
      "flang would map the wrong elements of " +
      (Text.contains('(') ? Text : "an array section") + " in " +
      Item.Begin->getFunction()->getName() +
      "; write each subscript but the last as a range, such as i:i for i");
}

/// Returns the right value of \p Offset, which is Offset(\p Dimension), or null
/// if the starts of several dimensions have been folded into one number.
static Value *mendOffset(IRBuilder<> &B, Value *Offset, Value *Descriptor,
                         unsigned Dimension, unsigned Rank) {
  using namespace backhaul::fortran;
  if (Dimension + 1 >= Rank || match(Offset, m_Zero()))
    return Offset;
  Value *Later = nullptr, *Start = nullptr;
  if (!match(Offset, m_Add(m_Mul(m_Value(Later), m_Value()), m_Value(Start))) &&
      !match(Offset,
             m_Add(m_CombineAnd(m_Constant(), m_Value(Later)), m_Value(Start))))
    return isa<Constant>(Offset) ? nullptr : Offset;
  if (match(Later, m_Zero()))
    return Offset;
  Later = mendOffset(B, Later, Descriptor, Dimension + 1, Rank);
  if (!Later)
    return nullptr;
  Value *Extent = B.CreateLoad(
      B.getInt64Ty(), B.CreateConstGEP1_64(B.getInt8Ty(), Descriptor,
                                           sizeof(DescriptorTy) +
                                               Dimension * sizeof(DimensionTy) +
                                               offsetof(DimensionTy, Extent)));
  return B.CreateAdd(B.CreateMul(Later, Extent), Start);
}

/// Returns the rank of the descriptor that starts at \p Address, or zero if
/// there is none.
static unsigned findRank(Value *Address, const MapItemTy &Item) {
  constexpr unsigned DimensionsField = 7, MaxRank = 15;
  // The address of a global descriptor does not show its type. But the starts
  // in such an array are never constants other than zero, so any rank will do.
  auto *Field = dyn_cast<GetElementPtrInst>(Address);
  if (!Field)
    return Address == Item.getBase() ? MaxRank : 0;
  Type *Dimensions = GetElementPtrInst::getTypeAtIndex(
      Field->getSourceElementType(), DimensionsField);
  return isDescriptor(Field->getSourceElementType()) &&
                 Field->hasAllZeroIndices() &&
                 isa_and_nonnull<ArrayType>(Dimensions)
             ? Dimensions->getArrayNumElements()
             : 0;
}

/// Whether no wrong extent in \p Offset is multiplied by anything but zero.
static bool isOffsetRight(Value *Offset, ArrayRef<bool> AreRanges) {
  if (AreRanges.empty() || !is_contained(AreRanges.drop_back(), false) ||
      match(Offset, m_Zero()))
    return true;
  Value *Later = nullptr;
  if (!match(Offset, m_Add(m_Mul(m_Value(Later), m_Value()), m_Value())))
    return match(Offset, m_Add(m_Zero(), m_Value()));
  return AreRanges.front() ? isOffsetRight(Later, AreRanges.drop_front())
                           : match(Later, m_Zero());
}

void mendSection(const MapItemTy &Item) {
  // An array of a constant shape has an index for each dimension, and is right.
  auto *First = dyn_cast<GetElementPtrInst>(Item.getBegin());
  if (!First || !First->getName().starts_with("array_offset") ||
      First->getNumIndices() != 1)
    return;
  Value *Offset = First->getOperand(1);
  Value *Descriptor = nullptr;
  if (unsigned Rank =
          match(First->getPointerOperand(), m_Load(m_Value(Descriptor)))
              ? findRank(Descriptor, Item)
              : 0) {
    IRBuilder<> B(First);
    Offset = mendOffset(B, Offset, Descriptor, 0, Rank);
    if (!Offset)
      refuseSection(Item, getItemText(Item));
    First->setOperand(1, Offset);
    return;
  }
  // Without a descriptor, the true extents are nowhere to be found.
  if (StringRef Text = getItemText(Item);
      !isOffsetRight(Offset, findRanges(Text)))
    refuseSection(Item, Text);
}

} // namespace backhaul::plugin::fortran

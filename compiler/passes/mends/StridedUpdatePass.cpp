//===- StridedUpdatePass.cpp - Pass strided sections as mappers -----------===//
//
// The runtime calls an item's mapper to learn which ranges the item stands for.
// This step uses that for strided sections. The item's base points to an array
// of
//
//   struct Loop { int64_t Stride, Count; Mapper *Next; };
//
// with one element for each dimension. The mapper runs the first loop, and
// passes the remaining elements to Next. Next is the same mapper again, except
// in the last element, where it is the user's mapper or
// __tgt_push_mapper_component.
//
// For example, {80, 2, mapper}, {8, 3, push} pushes ranges at the offsets 0, 8,
// 16, 80, 88 and 96 from the item's first element.
//
//===----------------------------------------------------------------------===//

#include "compiler/MendMarkers.h"
#include "compiler/passes/mends/MendPasses.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// The operands of __tgt_target_data_update_mapper and of its `nowait` variant.
enum UpdateOperand {
  UpdateCount = 2,
  UpdateBases,
  UpdateBegins,
  UpdateSizes,
  UpdateTypes,
  UpdateNames,
  UpdateMappers,
};

enum MapperParameter { MapperBase = 1, MapperBegin };
enum LoopWord { LoopStride, LoopCount, LoopNext, WordsPerLoop };

/// The type of a mapper: `void (Handle, Base, Begin, Size, Type, Name)`.
FunctionType *mapperType(IRBuilder<> &B) {
  return FunctionType::get(B.getVoidTy(),
                           {B.getPtrTy(), B.getPtrTy(), B.getPtrTy(),
                            B.getInt64Ty(), B.getInt64Ty(), B.getPtrTy()},
                           /*isVarArg=*/false);
}

Function *getLoopMapper(Module &M) {
  constexpr char Name[] = "__backhaul_strided_mapper";
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> B(M.getContext());
  Function *Mapper = Function::createWithDefaultAttr(
      mapperType(B), GlobalValue::InternalLinkage, /*AddrSpace=*/0, Name, &M);
  auto AddBlock = [&] {
    return BasicBlock::Create(M.getContext(), "", Mapper);
  };
  BasicBlock *Entry = AddBlock(), *Test = AddBlock(), *Body = AddBlock(),
             *Exit = AddBlock();
  Value *Loops = Mapper->getArg(MapperBase);
  auto Load = [&](Type *WordType, LoopWord Word) {
    return B.CreateLoad(WordType, elementOf(B, Loops, Word));
  };

  B.SetInsertPoint(Entry);
  B.CreateBr(Test);
  B.SetInsertPoint(Test);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  Index->addIncoming(B.getInt64(0), Entry);
  B.CreateCondBr(B.CreateICmpSLT(Index, Load(B.getInt64Ty(), LoopCount)), Body,
                 Exit);

  B.SetInsertPoint(Body);
  SmallVector<Value *> Arguments(make_pointer_range(Mapper->args()));
  Arguments[MapperBase] = elementOf(B, Loops, WordsPerLoop);
  Arguments[MapperBegin] =
      B.CreatePtrAdd(Arguments[MapperBegin],
                     B.CreateMul(Index, Load(B.getInt64Ty(), LoopStride)));
  B.CreateCall(mapperType(B), Load(B.getPtrTy(), LoopNext), Arguments);
  Index->addIncoming(B.CreateAdd(Index, B.getInt64(1)), Body);
  B.CreateBr(Test);

  B.SetInsertPoint(Exit);
  B.CreateRetVoid();
  return Mapper;
}

/// Emits code, just before one update call, that changes the call's arrays.
class UpdateCall {
public:
  explicit UpdateCall(CallBase &Call)
      : Call(Call), M(*Call.getModule()), B(&Call),
        Types(readMapTypes(Call.getArgOperand(UpdateTypes))) {
    if (!isa<ConstantPointerNull>(Call.getArgOperand(UpdateMappers)))
      return;
    Value *Mappers = allocateWords(Types.size());
    B.CreateMemSet(Mappers, B.getInt8(0), Types.size() * sizeof(uint64_t),
                   Align(alignof(uint64_t)));
    Call.setArgOperand(UpdateMappers, Mappers);
  }

  /// Turns the item at index \p Item into a strided section. The items that
  /// describe its shape start at index \p Numbers.
  void fillIn(size_t Item, size_t Numbers, size_t Rank, bool IsFrom) {
    Value *Declared = B.CreateLoad(B.getPtrTy(), at(UpdateMappers, Item));
    Value *Innermost = B.CreateSelect(
        B.CreateIsNull(Declared),
        M.getOrInsertFunction("__tgt_push_mapper_component", mapperType(B))
            .getCallee(),
        Declared);
    Value *Loops = allocateWords(Rank * WordsPerLoop);
    for (size_t I = 0; I < Rank; ++I) {
      Value *Loop = elementOf(B, Loops, I * WordsPerLoop);
      copyWord(elementOf(B, Loop, LoopStride),
               at(UpdateBegins, Numbers + 1 + I));
      copyWord(elementOf(B, Loop, LoopCount), at(UpdateSizes, Numbers + 1 + I));
      B.CreateStore(I + 1 < Rank ? getLoopMapper(M) : Innermost,
                    elementOf(B, Loop, LoopNext));
    }
    B.CreateStore(Loops, at(UpdateBases, Item));
    B.CreateStore(getLoopMapper(M), at(UpdateMappers, Item));
    copyWord(at(UpdateBegins, Item), at(UpdateBegins, Numbers));
    copyWord(at(UpdateSizes, Item), at(UpdateSizes, Numbers));
    if (IsFrom)
      Types[Item] ^=
          static_cast<uint64_t>(MapFlags::OMP_MAP_TO | MapFlags::OMP_MAP_FROM);
  }

  /// Removes the first \p Count items from what the runtime sees.
  void dropFront(size_t Count) {
    for (UpdateOperand Array :
         {UpdateBases, UpdateBegins, UpdateSizes, UpdateNames, UpdateMappers})
      if (!isa<ConstantPointerNull>(Call.getArgOperand(Array)))
        Call.setArgOperand(Array, at(Array, Count));
    Types.erase(Types.begin(), Types.begin() + Count);
    for (uint64_t &Type : Types)
      if (hasFlag(Type, MapFlags::OMP_MAP_MEMBER_OF))
        Type -= Count << MemberOfShift;
    Constant *NewTypes = ConstantDataArray::get(M.getContext(), Types);
    Call.setArgOperand(
        UpdateTypes,
        new GlobalVariable(M, NewTypes->getType(), /*isConstant=*/true,
                           GlobalValue::PrivateLinkage, NewTypes));
    Call.setArgOperand(UpdateCount, B.getInt32(Types.size()));
  }

private:
  Value *at(UpdateOperand Array, size_t Item) {
    return elementOf(B, Call.getArgOperand(Array), Item);
  }

  Value *allocateWords(size_t Count) {
    return allocateInFrame(*Call.getFunction(),
                           ArrayType::get(B.getInt64Ty(), Count));
  }

  void copyWord(Value *To, Value *From) {
    Align Alignment(alignof(uint64_t));
    B.CreateMemCpy(To, Alignment, From, Alignment, sizeof(uint64_t));
  }

  CallBase &Call;
  Module &M;
  IRBuilder<> B;
  SmallVector<uint64_t> Types;
};

/// \p Operands are the pairs of StridedMarker.
void expandSections(CallBase &Call, ArrayRef<Value *> Operands) {
  size_t NumNumbers = 0;
  for (size_t I = 0; I < Operands.size(); I += 2)
    NumNumbers += 1 + numberIn(Operands[I]);
  UpdateCall Update(Call);
  for (size_t I = 0, Numbers = 0; I < Operands.size(); I += 2) {
    size_t Rank = numberIn(Operands[I]);
    Update.fillIn(NumNumbers + I / 2, Numbers, Rank, numberIn(Operands[I + 1]));
    Numbers += 1 + Rank;
  }
  Update.dropFront(NumNumbers);
}

} // namespace

bool backhaul::plugin::expandStridedItems(Module &M) {
  return forEachHookedCall(M, StridedMarker, expandSections);
}

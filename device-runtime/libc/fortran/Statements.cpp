//===- Statements.cpp - Output and stop statements ------------------------===//
//
// The device's half of abi/FortranStatements.h. The cookie that flang's code
// passes from call to call is the host's handle of the statement.
//
//===----------------------------------------------------------------------===//

#include "abi/FortranStatements.h"
#include "device-runtime/libc/fortran/Array.h"
#include "reverse-offload/client/Client.h"

namespace backhaul::fortran {

/// Returns the step as the host has left it.
[[gnu::noinline]] static StepTy send(StepTy Step, const void *Bytes = nullptr) {
  using namespace reverse;
  platform::limitRegisters();
  constexpr uint64_t Flags = ItemParameter | ItemPrivate | ItemTo;
  auto Own = reinterpret_cast<uint64_t>(&Step);
  auto Data = reinterpret_cast<uint64_t>(Bytes);
  ItemTy Items[] = {{Own, Own, sizeof(Step), Flags | ItemFrom},
                    Step.NumBytes
                        ? ItemTy{Data, Data, Step.NumBytes, Flags}
                        : ItemTy{0, 0, 0, ItemParameter | ItemLiteral}};
  __backhaul_reverse_call(StatementRegionId, Items, 2);
  return Step;
}

static BACKHAUL_INLINE void *beginStatement(StepTy::KindTy Kind, int Unit,
                                            int Line,
                                            const char *Format = nullptr,
                                            size_t Length = 0) {
  return send({Kind, nullptr, Length, {Unit, Line}}, Format).Statement;
}

/// An error shows only at the end of the statement, so this never fails.
static BACKHAUL_INLINE bool sendItems(void *Cookie, TypeCodeTy Type,
                                      const void *Items, int64_t Size,
                                      int64_t Count = 1) {
  send({StepTy::Items,
        Cookie,
        static_cast<uint64_t>(Size * Count),
        {Type, Size, Count}},
       Items);
  return true;
}

BACKHAUL_ENTRY void *_FortranAioBeginExternalListOutput(int Unit, const char *,
                                                        int Line) {
  return beginStatement(StepTy::BeginList, Unit, Line);
}

BACKHAUL_ENTRY void *
_FortranAioBeginExternalFormattedOutput(const char *Format, size_t Length,
                                        const ArrayTy *Array, int Unit,
                                        const char *File, int Line) {
  if (Array) {
    PlaceTy{File, Line}.require(Array->isContiguous(),
                                "the format is contiguous");
    Format = Array->Base;
    Length = Array->size() * Array->ElementSize;
  }
  return beginStatement(StepTy::BeginFormatted, Unit, Line, Format, Length);
}

BACKHAUL_ENTRY void *_FortranAioBeginUnformattedOutput(int Unit, const char *,
                                                       int Line) {
  return beginStatement(StepTy::BeginUnformatted, Unit, Line);
}

BACKHAUL_ENTRY void *_FortranAioBeginFlush(int Unit, const char *, int Line) {
  return beginStatement(StepTy::BeginFlush, Unit, Line);
}

/// The other three parameters belong to input, and to IOMSG=.
BACKHAUL_ENTRY void _FortranAioEnableHandlers(void *Cookie, bool HasStatus,
                                              bool HasLabel, bool, bool, bool) {
  send({StepTy::HandleErrors, Cookie, 0, {HasStatus, HasLabel}});
}

BACKHAUL_ENTRY bool _FortranAioSetAdvance(void *Cookie, const char *Value,
                                          size_t Length) {
  send({StepTy::SetAdvance, Cookie, Length, {}}, Value);
  return true;
}

#define BACKHAUL_DEFINE(Name, Type, T)                                         \
  BACKHAUL_ENTRY bool _FortranAioOutput##Name(void *Cookie, T Value) {         \
    return sendItems(Cookie, Type, &Value, sizeof(T));                         \
  }
BACKHAUL_DEFINE(Integer8, Integer1, int8_t)
BACKHAUL_DEFINE(Integer16, Integer2, int16_t)
BACKHAUL_DEFINE(Integer32, Integer4, int32_t)
BACKHAUL_DEFINE(Integer64, Integer8, int64_t)
BACKHAUL_DEFINE(Real32, Real4, float)
BACKHAUL_DEFINE(Real64, Real8, double)
BACKHAUL_DEFINE(Logical, Logical1, bool)
#undef BACKHAUL_DEFINE

BACKHAUL_ENTRY bool _FortranAioOutputComplex32(void *Cookie, float Re,
                                               float Im) {
  float Parts[] = {Re, Im};
  return sendItems(Cookie, Complex4, Parts, sizeof(Parts));
}

BACKHAUL_ENTRY bool _FortranAioOutputComplex64(void *Cookie, double Re,
                                               double Im) {
  double Parts[] = {Re, Im};
  return sendItems(Cookie, Complex8, Parts, sizeof(Parts));
}

BACKHAUL_ENTRY bool _FortranAioOutputAscii(void *Cookie, const char *Text,
                                           size_t Length) {
  return sendItems(Cookie, Character1, Text, Length);
}

extern "C" bool _FortranAioOutputDescriptor(void *Cookie,
                                            const ArrayTy &Array) {
  PlaceTy{}.require(Array.Type != Derived, "the item has an intrinsic type");
  uint64_t Size = Array.size();
  uint64_t Run = Array.isContiguous() ? Size : 1;
  for (uint64_t Number = 0; Number < Size; Number += Run)
    sendItems(Cookie, Array.Type, Array.address(Number), Array.ElementSize,
              Run);
  return true;
}

BACKHAUL_ENTRY int _FortranAioEndIoStatement(void *Cookie) {
  return send({StepTy::End, Cookie, 0, {}}).Values[0];
}

// The host does not answer these.

BACKHAUL_ENTRY void _FortranAStopStatement(int Code, bool IsError,
                                           bool IsQuiet) {
  send({StepTy::Stop, nullptr, 0, {IsError, IsQuiet, Code}});
}

BACKHAUL_ENTRY void _FortranAStopStatementText(const char *Text, size_t Length,
                                               bool IsError, bool IsQuiet) {
  send({StepTy::StopWithText, nullptr, Length, {IsError, IsQuiet}}, Text);
}

BACKHAUL_ENTRY void _FortranAExit(int Status) {
  send({StepTy::Exit, nullptr, 0, {Status}});
}

} // namespace backhaul::fortran

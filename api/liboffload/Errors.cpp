//===- Errors.cpp - Errors with ol_errc_t codes ---------------------------===//

#include "api/liboffload/Errors.h"

#include <map>
#include <mutex>

namespace backhaul::liboffload {
namespace {

struct CodedErrorTy final : llvm::ErrorInfo<CodedErrorTy, llvm::StringError> {
  CodedErrorTy(ol_errc_t Code, const std::string &Text)
      : ErrorInfo(Text, llvm::inconvertibleErrorCode()), Code(Code) {}

  static inline char ID;
  ol_errc_t Code;
};

/// The API has no call that frees a result, so equal results are shared.
/// Messages leave addresses out, which keeps this table from growing without
/// bound.
struct ResultsTy {
  std::mutex Lock;
  std::map<std::pair<ol_errc_t, std::string>, ol_error_struct_t> All;
};

} // namespace

Error withCode(ol_errc_t Code, Error Err) {
  return llvm::make_error<CodedErrorTy>(Code, llvm::toString(std::move(Err)));
}

ol_result_t toResult(Error Err) {
  ol_errc_t Code = OL_ERRC_UNKNOWN;
  std::string Text;
  llvm::handleAllErrors(
      std::move(Err),
      [&](const CodedErrorTy &Coded) {
        Code = Coded.Code;
        Text = Coded.getMessage();
      },
      [&](const llvm::ErrorInfoBase &Other) { Text = Other.message(); });

  auto &Results = immortal<ResultsTy>();
  std::lock_guard Guard(Results.Lock);
  auto [Entry, IsNew] = Results.All.try_emplace({Code, std::move(Text)});
  if (IsNew)
    Entry->second = {Code, Entry->first.second.c_str()};
  return &Entry->second;
}

} // namespace backhaul::liboffload

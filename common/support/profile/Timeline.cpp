//===- Timeline.cpp - A trace file that Perfetto opens --------------------===//

#include "common/support/profile/Timeline.h"

#include "common/support/Trace.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace backhaul::profile {

static Error makeFileError(StringRef Path, StringRef Cause) {
  return makeError(
      "cannot write the profile '{0}': {1}; check LIBOMPTARGET_PROFILE", Path,
      Cause);
}

Expected<std::unique_ptr<TimelineTy>> TimelineTy::open(StringRef Path) {
  int Descriptor =
      ::open(Path.str().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (Descriptor < 0)
    return makeFileError(Path, llvm::sys::StrError());

  // Only a regular file needs locking and truncating, not a pipe or a terminal.
  bool IsFile = llvm::sys::fs::is_regular_file(Path);
  if (IsFile && flock(Descriptor, LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    ::close(Descriptor);
    llvm::SmallString<128> Own = Path;
    llvm::sys::path::replace_extension(
        Own, formatText("{0}{1}", getpid(), llvm::sys::path::extension(Path)));
    trace::printWarning(formatText("another process is writing the profile "
                                   "'{0}', so this one writes '{1}'",
                                   Path, Own));
    return open(Own);
  }
  if (IsFile && ftruncate(Descriptor, 0) != 0) {
    Error Err = makeFileError(Path, llvm::sys::StrError());
    ::close(Descriptor);
    return Err;
  }
  return std::unique_ptr<TimelineTy>(new TimelineTy(Path.str(), Descriptor));
}

TimelineTy::TimelineTy(std::string Path, int Descriptor)
    : Path(std::move(Path)), Process(getpid()),
      File(Descriptor, /*shouldClose=*/true) {
  Json.objectBegin();
  Json.attributeBegin("traceEvents");
  Json.arrayBegin();
}

/// File names and identifiers are bytes, and JSON takes only UTF-8.
static std::string toText(const std::string &Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes : llvm::json::fixUTF8(Bytes);
}

static void addMicroseconds(llvm::json::OStream &Json, StringRef Key,
                            DurationTy Time) {
  Json.attributeBegin(Key);
  Json.rawValue(
      formatText("{0}.{1:d3}", Time.count() / 1000, Time.count() % 1000));
  Json.attributeEnd();
}

void TimelineTy::addEvent(const LabelTy &Label, StringRef Phase,
                          ClockTy::time_point Time,
                          function_ref<void()> AddFields) {
  static thread_local const uint64_t Thread = llvm::get_threadid();
  const std::string &Subject = Label.Name.empty() ? Label.Site : Label.Name;
  Json.object([&] {
    Json.attribute("name", toText(formatText("{0} {1}", Label.What, Subject)));
    Json.attribute("cat", Label.What);
    Json.attribute("ph", Phase);
    Json.attribute("pid", Process);
    Json.attribute("tid", Thread);
    addMicroseconds(Json, "ts", Time.time_since_epoch());
    AddFields();
    Json.attributeObject("args", [&] {
      Json.attribute("source", toText(Label.Site));
      if (Label.Device >= 0)
        Json.attribute("device", Label.Device);
      if (Label.Bytes)
        Json.attribute("bytes", Label.Bytes);
    });
  });
}

// The format requires a thread's complete events ("X") to nest. So a deferred
// span becomes a pair of asynchronous events ("b" and "e"), which get a track
// of their own.
void TimelineTy::add(const LabelTy &Label, ClockTy::time_point Start,
                     DurationTy Duration) {
  if (!Label.IsDeferred)
    return addEvent(Label, "X", Start,
                    [&] { addMicroseconds(Json, "dur", Duration); });
  auto AddId = [this, Id = ++NumDeferred] { Json.attribute("id", Id); };
  addEvent(Label, "b", Start, AddId);
  addEvent(Label, "e", Start + Duration, AddId);
}

Error TimelineTy::close() {
  Json.arrayEnd();
  Json.attributeEnd();
  Json.objectEnd();
  File << '\n';
  File.close();
  std::error_code Failure = File.error();
  File.clear_error();
  return Failure ? makeFileError(Path, Failure.message()) : Error::success();
}

} // namespace backhaul::profile

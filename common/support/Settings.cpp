//===- Settings.cpp - Every environment variable --------------------------===//

#include "common/support/Settings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <array>
#include <cmath>
#include <cstdlib>

namespace backhaul {
namespace {

constexpr const char *NotValid = "is not valid";
constexpr const char *NoRecordReplay = "Backhaul has no record and replay";
constexpr const char *MadeOnDemand = "streams and events are made as needed";
constexpr const char *NeverBlocks =
    "a deferred task never switches to blocking its thread";

/// LLVM's variables that have no effect in Backhaul, each with the reason.
constexpr std::pair<const char *, const char *> IdleVariables[] = {
    {"LIBOMPTARGET_MAP_FORCE_ATOMIC", "maps are always atomic, at no cost"},
    {"LIBOMPTARGET_NUM_INITIAL_STREAMS", MadeOnDemand},
    {"LIBOMPTARGET_NUM_INITIAL_EVENTS", MadeOnDemand},
    {"LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS",
     "copies are staged through page-locked buffers instead"},
    {"LIBOMPTARGET_NEXTGEN_PLUGINS", "there is one kind of plugin"},
    {"LIBOMPTARGET_RR_SAVE_OUTPUT", NoRecordReplay},
    {"LIBOMPTARGET_RR_DEVMEM_SIZE", NoRecordReplay},
    {"OMPX_APU_MAPS", "it is for AMD's APUs"},
    {"OMPTARGET_QUERY_COUNT_MAX", NeverBlocks},
    {"OMPTARGET_QUERY_COUNT_THRESHOLD", NeverBlocks},
    {"OMPTARGET_QUERY_COUNT_BACKOFF_FACTOR", NeverBlocks},
    {"OFFLOAD_TRACK_ALLOCATION_TRACES", "a wrong free is always reported, and "
                                        "CUDA does not tell a fault's address"},
    {"OFFLOAD_TRACK_NUM_KERNEL_LAUNCH_TRACES",
     "a fault always names the kernels in flight and their source lines"}};

/// Consumes a decimal or 0x number at the start of \p Text. A leading zero does
/// not mean octal.
std::optional<uint64_t> consumeNumber(StringRef &Text) {
  Text.consume_front("+");
  unsigned Radix = Text.consume_front_insensitive("0x") ? 16 : 10;
  uint64_t Value = 0;
  if (Text.consumeInteger(Radix, Value))
    return std::nullopt;
  return Value;
}

std::optional<uint32_t> parseCount(StringRef Text, uint32_t Min, uint32_t Max) {
  std::optional<uint64_t> Value = consumeNumber(Text);
  if (!Value || !Text.empty() || *Value < Min || *Value > Max)
    return std::nullopt;
  return *Value;
}

/// Like consumeNumber(), but a decimal number may have a fraction. A long
/// double holds every 64-bit integer exactly.
std::optional<long double> consumeAmount(StringRef &Text) {
  bool IsHexadecimal = Text.ltrim('+').starts_with_insensitive("0x");
  std::optional<long double> Amount = consumeNumber(Text);
  if (IsHexadecimal || !Text.consume_front("."))
    return Amount;
  long double Scale = 1;
  for (; !Text.empty() && llvm::isDigit(Text.front()); Scale *= 10) {
    Amount = 10 * Amount.value_or(0) + (Text.front() - '0');
    Text = Text.drop_front();
  }
  return Amount ? std::optional(*Amount / Scale) : std::nullopt;
}

/// Returns the power of two that a unit such as "B", "m", "MB", "Mi" or "MiB"
/// stands for.
std::optional<size_t> parseUnit(StringRef Text) {
  int Shift = 0;
  for (auto [Index, Prefix] : llvm::enumerate(std::array{"k", "m", "g", "t"})) {
    if (!Shift && Text.consume_front_insensitive(Prefix)) {
      Shift = 10 * static_cast<int>(Index + 1);
      Text.consume_front_insensitive("i");
    }
  }
  if (!llvm::is_contained({"", "b", "byte", "bytes"}, Text.lower()))
    return std::nullopt;
  return size_t{1} << Shift;
}

/// A number without a unit counts in \p BareUnit.
std::optional<size_t> parseSize(StringRef Text, size_t BareUnit = 1) {
  std::optional<long double> Amount = consumeAmount(Text);
  std::optional<size_t> Unit =
      Text.empty() ? BareUnit : parseUnit(Text.ltrim());
  if (!Amount || !Unit || (*Unit == 1 && *Amount != std::floor(*Amount)) ||
      *Amount * *Unit > SIZE_MAX)
    return std::nullopt;
  return static_cast<size_t>(*Amount * *Unit);
}

std::optional<DeviceSizeTy> parseDeviceSize(StringRef Text) {
  if (std::optional<size_t> Bytes = parseSize(Text))
    return DeviceSizeTy{.Bytes = *Bytes};
  std::optional<long double> Percent = consumeAmount(Text);
  if (!Percent || *Percent > 100 || Text.ltrim() != "%")
    return std::nullopt;
  return DeviceSizeTy{.Percent = static_cast<double>(*Percent)};
}

/// Says what is wrong with \p Text, which is not a size.
StringRef describeBadSize(StringRef Text) {
  std::optional<long double> Amount = consumeAmount(Text);
  if (Amount && Text.starts_with(","))
    return "is ambiguous, as a comma may mark decimals or thousands";
  if (Amount && Text.empty() && *Amount != std::floor(*Amount))
    return "is ambiguous, as it has a fraction but no unit";
  return NotValid;
}

std::optional<bool> parseSwitch(StringRef Text) {
  return llvm::StringSwitch<std::optional<bool>>(Text)
      .CasesLower("1", "true", "on", "yes", true)
      .CasesLower("0", "false", "off", "no", false)
      .Default(std::nullopt);
}

std::optional<uint32_t> parseMask(StringRef Text) {
  if (Text == "-1" || Text.equals_insensitive("all"))
    return UINT32_MAX;
  return parseCount(Text, 0, UINT32_MAX);
}

std::optional<uint32_t> parseLevel(StringRef Text) {
  if (std::optional<bool> On = parseSwitch(Text))
    return *On;
  return parseMask(Text);
}

/// Parses variables into fields, and adds a complaint for each invalid value.
struct ReaderTy {
  /// An empty variable counts as unset. \p Describe says what is wrong with a
  /// value that \p Parse rejects.
  template <typename FieldTy, typename ParserTy>
  void read(const char *Name, FieldTy &Field, StringRef Wanted, ParserTy Parse,
            StringRef (*Describe)(StringRef) = nullptr) {
    StringRef Text = StringRef(Lookup(Name)).trim();
    if (Text.empty())
      return;
    if (auto Value = Parse(Text))
      Field = *Value;
    else
      Complaints.push_back(
          formatText("{0}='{1}' {2}; set it to {3}", Name, Text,
                     Describe ? Describe(Text) : NotValid, Wanted));
  }

  void count(const char *Name, uint32_t &Field, uint32_t Min,
             uint32_t Max = INT32_MAX) {
    read(Name, Field, formatText("a whole number from {0} to {1}", Min, Max),
         [=](StringRef Text) { return parseCount(Text, Min, Max); });
  }

  template <typename FieldTy> void size(const char *Name, FieldTy &Field) {
    read(
        Name, Field, "a size such as 4096, 64K, 512M or 1.5G",
        [](StringRef Text) { return parseSize(Text); }, describeBadSize);
  }

  void size(const char *Name, DeviceSizeTy &Field) {
    read(Name, Field,
         "a size such as 4096, 512M or 1.5G, or a share of the device's memory "
         "from 0% to 100%",
         parseDeviceSize, describeBadSize);
  }

  template <typename FieldTy> void flag(const char *Name, FieldTy &Field) {
    read(Name, Field, "true or false", parseSwitch);
  }

  void path(const char *Name, std::string &Field) {
    read(Name, Field, "a path",
         [](StringRef Text) { return std::optional(Text.str()); });
  }
  void mask(const char *Name, uint32_t &Field) {
    read(Name, Field, "a bit mask such as 16 or 0x30, or -1 for all",
         parseMask);
  }

  /// \p Words are in the order of the enumerators.
  template <typename EnumTy>
  void choice(const char *Name, EnumTy &Field, ArrayRef<StringRef> Words) {
    read(Name, Field, llvm::join(Words, " or "),
         [=](StringRef Text) -> std::optional<EnumTy> {
           for (auto [Index, Word] : llvm::enumerate(Words))
             if (Text.equals_insensitive(Word))
               return static_cast<EnumTy>(Index);
           return std::nullopt;
         });
  }

  SettingsTy::LookupTy Lookup;
  std::vector<std::string> &Complaints;
};

} // namespace

SettingsTy::SettingsTy()
    : SettingsTy([](const char *Name) { return std::getenv(Name); }) {}

SettingsTy::SettingsTy(LookupTy Lookup) {
  ReaderTy Reader{Lookup, Complaints};
  Reader.read("LIBOMPTARGET_DEBUG", DebugLevel, "1 or 0", parseLevel);
  Reader.mask("LIBOMPTARGET_INFO", InfoMask);
  Reader.mask("LIBOMPTARGET_DEVICE_RTL_DEBUG", DeviceRuntimeDebug);

  Reader.flag("OMPTARGET_DUMP_OFFLOAD_ENTRIES", DumpEntries);
  Reader.flag("OFFLOAD_TRACE", OffloadTrace);
  bool SkipsValidation = false;
  Reader.flag("OFFLOAD_DISABLE_VALIDATION", SkipsValidation);
  OffloadValidation = !SkipsValidation;

  Reader.path("LIBOMPTARGET_PROFILE", ProfilePath);
  Reader.count("LIBOMPTARGET_PROFILE_GRANULARITY", ProfileGranularity, 0);
  Reader.flag("BACKHAUL_SUMMARY", Summary);
  Nvtx = Lookup("NVTX_INJECTION64_PATH");

  Reader.count("LIBOMPTARGET_JIT_OPT_LEVEL", JIT.OptLevel, 0, 3);
  Reader.flag("LIBOMPTARGET_JIT_SKIP_OPT", JIT.SkipOpt);
  Reader.path("LIBOMPTARGET_JIT_REPLACEMENT_MODULE", JIT.ReplacementModule);
  Reader.path("LIBOMPTARGET_JIT_REPLACEMENT_OBJECT", JIT.ReplacementObject);
  Reader.path("LIBOMPTARGET_JIT_PRE_OPT_IR_MODULE", JIT.PreOptModule);
  Reader.path("LIBOMPTARGET_JIT_POST_OPT_IR_MODULE", JIT.PostOptModule);

  Reader.flag("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", AlwaysAttach);
  Reader.flag("BACKHAUL_EARLY_START", EarlyStart);

  // These variables belong to libomp, which reports invalid values itself.
  HostStackSize =
      parseSize(StringRef(Lookup("OMP_STACKSIZE")).trim(), KiB).value_or(0);
  AllowsHelperThreads =
      parseSwitch(StringRef(Lookup("LIBOMP_USE_HIDDEN_HELPER_TASK")).trim())
          .value_or(true);
  Cancellation =
      parseSwitch(StringRef(Lookup("OMP_CANCELLATION")).trim()).value_or(false);
  MaxTaskPriority =
      parseCount(StringRef(Lookup("OMP_MAX_TASK_PRIORITY")).trim(), 0,
                 INT32_MAX)
          .value_or(0);
  IsOffloadDisabled = StringRef(Lookup("OMP_TARGET_OFFLOAD"))
                          .trim()
                          .equals_insensitive("disabled");
  InitialDefaultDevice =
      parseCount(StringRef(Lookup("OMP_DEFAULT_DEVICE")).trim(), 0, INT32_MAX)
          .value_or(0);

  Reader.size("LIBOMPTARGET_STACK_SIZE", StackSize);
  Reader.size("LIBOMPTARGET_HEAP_SIZE", HeapSize);
  Reader.size("LIBOMPTARGET_SHARED_MEMORY_SIZE", SharedMemorySize);
  Reader.count("OMP_NUM_TEAMS", NumTeams, 0);
  Reader.count("OMP_TEAM_LIMIT", TeamsLimit, 0);
  Reader.count("OMP_TEAMS_THREAD_LIMIT", TeamsThreadLimit, 0);
  Reader.count("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT",
               MinThreadsForLowTripCount, 1);
  Reader.flag("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT",
              ReuseBlocksForHighTripCount);

  // compute-sanitizer sets this variable, and the profilers do not. It checks
  // accesses against the driver's allocations, so it would miss an overrun
  // from one part of a pooled block into the next.
  if (Lookup("NV_SANITIZER_INJECTION_PORT_BASE"))
    LargestPooledSize = {.Bytes = 0};
  Reader.size("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", LargestPooledSize);
  Reader.size("BACKHAUL_POOL_LIMIT", IdlePoolLimit);
  Reader.count("BACKHAUL_COPY_THREADS", CopyThreads, 1, 64);
  // Nsight sets this variable. It would show graph launches where users look
  // for kernels, so graphs are off by default under it.
  LaunchGraphs = !Lookup("CUDA_INJECTION64_PATH");
  Reader.flag("BACKHAUL_LAUNCH_GRAPHS", LaunchGraphs);
  Reader.flag("BACKHAUL_COPY_KERNEL", CopyKernel);
  Reader.flag("BACKHAUL_HOLD_UPLOADS", HoldUploads);
  Reader.flag("BACKHAUL_PREFETCH_RESULTS", PrefetchResults);
  Reader.count("BACKHAUL_HOST_DEVICES", HostDevices, 0, 64);

  Reader.choice("BACKHAUL_REVERSE_THREAD", ReverseThread,
                {"server", "launcher"});
  Reader.choice("BACKHAUL_REVERSE_TRANSPORT", ReverseTransport,
                {"mapped", "copy"});
  Reader.count("BACKHAUL_REVERSE_WORKERS", ReverseWorkers, 1, 4096);
  Reader.count("BACKHAUL_REVERSE_STALL_SECONDS", ReverseStallSeconds, 0);
  Reader.size("BACKHAUL_REVERSE_POOL", ReversePoolSize);
  Reader.flag("BACKHAUL_REVERSE_BULK_HELPER", ReverseBulkHelper);

  for (const char *Name : {"LIBOMPTARGET_RECORD", "LIBOMPTARGET_REPLAY"}) {
    bool IsOn = false;
    Reader.flag(Name, IsOn);
    if (IsOn)
      Complaints.push_back(
          formatText("{0} is refused: {1}; use LLVM's libomptarget for that",
                     Name, NoRecordReplay));
  }
  for (auto [Name, Reason] : IdleVariables)
    if (!StringRef(Lookup(Name)).trim().empty())
      Notes.push_back(formatText("{0} has no effect: {1}", Name, Reason));
}

} // namespace backhaul

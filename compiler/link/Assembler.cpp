//===- Assembler.cpp - ptxas, with a register budget per kernel -----------===//
//
// A multiprocessor hides latency by switching between warps, and the more
// registers a thread has, the fewer warps fit. ptxas does not spill to gain
// warps unless it is given a limit, although a large kernel is often faster
// with a few spills and half as many warps again.
//
// So the program is first assembled without limits, and then again if it has
// one of these kinds of kernel:
//
// - A large kernel, which leaves room for fewer than 32 warps, gets a limit of
//   at least 60% of its registers. If it then spills too much, it gets one of
//   at least 75%, and if it still does, none.
// - A small kernel with loads in an inner loop gets room for more of them.
// - Any other that just misses full occupancy gets the limit that allows it, if
//   that causes no spills.
//
//===----------------------------------------------------------------------===//

#include "compiler/link/Assembler.h"

#include "abi/DeviceCalls.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace llvm;

namespace backhaul::link {
namespace {

/// The most registers with which 40, 36, 32, 28, 24, 20, 16 and 12 warps fit on
/// a multiprocessor. Every GPU from sm_70 has four register files, each with
/// 512 registers for each lane, and allots them in multiples of eight.
constexpr unsigned OccupancySteps[] = {48, 56, 64, 72, 80, 96, 128, 168};
constexpr unsigned FullOccupancy = 32, NearlyFullOccupancy = 36;
constexpr unsigned RoomForLoads = 40;
constexpr unsigned LargeKernel = 65;

/// A large kernel's limit is kept if the words that it spills and reloads
/// number at most this percentage of the kernel's instructions.
constexpr unsigned MaxSpillPercent = 5;

/// The limits of the kernels that have one, by name.
using LimitsTy = std::map<std::string, unsigned, std::less<>>;

struct KernelUsageTy {
  unsigned Registers = 0;
  /// Stores and loads, including those of the functions that it calls.
  uint64_t SpilledBytes = 0;
};

/// Reads the output of `ptxas -v`.
std::map<std::string, KernelUsageTy> parseUsage(StringRef Log) {
  const Regex Entry("Compiling entry function '([^']*)'");
  const Regex Spills("([0-9]+) bytes spill stores, ([0-9]+) bytes spill loads");
  const Regex Used("Used ([0-9]+) registers");
  std::map<std::string, KernelUsageTy> Kernels;
  KernelUsageTy *Current = nullptr;
  SmallVector<StringRef> Parts;
  auto Number = [&](unsigned Index) { return std::stoul(Parts[Index].str()); };
  for (StringRef Line : split(Log, '\n')) {
    if (Entry.match(Line, &Parts))
      Current = &Kernels[Parts[1].str()];
    else if (Current && Spills.match(Line, &Parts))
      Current->SpilledBytes += Number(1) + Number(2);
    else if (Current && Used.match(Line, &Parts))
      Current->Registers = Number(1);
  }
  return Kernels;
}

uint64_t countInstructions(StringRef Cubin, StringRef Kernel) {
  constexpr uint64_t InstructionSize = 16;
  auto File = Check(object::ObjectFile::createELFObjectFile({Cubin, "cubin"}));
  for (object::SectionRef Section : File->sections())
    if (StringRef Name = Check(Section.getName());
        Name.consume_front(".text.") && Name == Kernel)
      return Section.getSize() / InstructionSize;
  return 0;
}

/// Returns \p PTX with a limit on each kernel for which \p LimitOf returns one.
/// Kernels that are not OpenMP's, or whose author has chosen their occupancy,
/// are not asked about.
std::string
addLimits(StringRef PTX,
          function_ref<unsigned(StringRef Name, StringRef Body)> LimitOf) {
  constexpr StringLiteral Entry = ".entry ";
  std::string Limited;
  for (size_t Start; (Start = PTX.find(Entry)) != StringRef::npos;) {
    // The directives stand between the parameters and the body.
    size_t End = std::min(PTX.find_first_of("{;", Start), PTX.size());
    StringRef Header = PTX.slice(Start + Entry.size(), End);
    StringRef Name = Header.split('(').first.trim();
    Limited += PTX.take_front(End);
    PTX = PTX.drop_front(End);
    if (PTX.starts_with("{") && Name.starts_with("__omp_offloading_") &&
        !Header.contains(".maxnreg") && !Header.contains(".minnctapersm"))
      if (unsigned Limit = LimitOf(Name, PTX.split("\n}").first))
        Limited += ".maxnreg " + utostr(Limit) + "\n";
  }
  return Limited + PTX.str();
}

/// Returns the lowest step that is at least \p Percent of \p Registers, or zero
/// if that would be no reduction.
unsigned stepNear(unsigned Registers, unsigned Percent) {
  for (unsigned Step : OccupancySteps)
    if (Step * 100 >= Registers * Percent)
      return Step < Registers ? Step : 0;
  return 0;
}

unsigned firstLimit(unsigned Registers, StringRef Body) {
  // Left to itself, ptxas saves registers in such a kernel by waiting for each
  // load before it starts the next. A limit also tells it what it may use.
  if (Registers >= FullOccupancy && Registers <= RoomForLoads &&
      Body.contains(InnerLoadsMark))
    return RoomForLoads;
  if (Registers >= LargeKernel)
    return stepNear(Registers, 60);
  return Registers > FullOccupancy && Registers <= NearlyFullOccupancy
             ? FullOccupancy
             : 0;
}

/// Whether ptxas is to keep the code as it is for a debugger. The link may lack
/// -g, but the PTX tells.
bool isForDebugger(StringRef PTX) {
  return PTX.split("\n.target ").second.split('\n').first.contains("debug");
}

} // namespace

Expected<RegisterBudgetTy> RegisterBudgetTy::parse(StringRef Text) {
  RegisterBudgetTy Budget;
  Budget.IsAutomatic = Text == "auto";
  if (Budget.IsAutomatic || Text == "off" ||
      (!Text.getAsInteger(10, Budget.Registers) && Budget.Registers >= 24 &&
       Budget.Registers <= 255))
    return Budget;
  return createStringError("--register-budget takes auto, off or a number "
                           "from 24 to 255, not '" +
                           Text + "'");
}

bool AssemblerTy::isVerbose() const {
  return is_contained(UserOptions, "-v") ||
         is_contained(UserOptions, "--verbose");
}

ArgumentsTy AssemblerTy::optionsFor(StringRef PTX) const {
  ArgumentsTy Options = {"-m64", "--gpu-name", Architecture};
  if (isForDebugger(PTX))
    append_range(Options, ArgumentsTy{"-g", "--dont-merge-basicblocks",
                                      "--return-at-end"});
  else if (PTX.contains("\t.loc\t"))
    Options.push_back("-lineinfo");
  if (PTX.contains(UnoptimizedMark) && !isForDebugger(PTX))
    Options.push_back("-O0");
  append_range(Options, UserOptions);
  return Options;
}

int AssemblerTy::assembleObject(StringRef Input, StringRef Output) const {
  ArgumentsTy Arguments = optionsFor(readFile(Input));
  append_range(Arguments, ArgumentsTy{"-c", Input.str(), "-o", Output.str()});
  return runTool(Ptxas, Arguments);
}

std::optional<AssemblerTy::ResultTy>
AssemblerTy::tryAssemble(StringRef PTX, LinkTy Link) const {
  std::string Input = createTemporary("s"), Cubin = createTemporary("cubin"),
              Log = createTemporary("log");
  writeFile(Input, PTX);
  ArgumentsTy Arguments = optionsFor(PTX);
  append_range(Arguments, ArgumentsTy{"-v", Input, "-o", Cubin});
  if (Link)
    Arguments.push_back("-c");
  if (runTool(Ptxas, Arguments, Log) != 0)
    return std::nullopt;
  if (!Link)
    return ResultTy{readFile(Cubin), readFile(Log)};
  // nvlink fails if a kernel's limit is too low for a function that it calls.
  std::string Image = createTemporary("img"), LinkLog = createTemporary("log");
  if (Link(Cubin, Image, LinkLog) != 0)
    return std::nullopt;
  return ResultTy{readFile(Image), readFile(Log) + readFile(LinkLog)};
}

AssemblerTy::ResultTy
AssemblerTy::chooseBudgets(StringRef PTX, LinkTy Link,
                           const ResultTy &Unlimited) const {
  auto Before = parseUsage(Unlimited.Log);
  LimitsTy Limits;
  addLimits(PTX, [&](StringRef Name, StringRef Body) {
    if (unsigned Limit = firstLimit(Before[Name.str()].Registers, Body))
      Limits[Name.str()] = Limit;
    return 0;
  });

  // Each round that does not return raises or removes a limit.
  while (!Limits.empty()) {
    std::optional<ResultTy> Trial = tryAssemble(
        addLimits(PTX,
                  [&](StringRef Name, StringRef) {
                    auto Found = Limits.find(Name);
                    return Found == Limits.end() ? 0 : Found->second;
                  }),
        Link);
    if (!Trial) {
      // The tightest limit is the likeliest to be too low for a callee.
      unsigned Tightest = *min_element(make_second_range(Limits));
      std::erase_if(Limits,
                    [&](auto &Entry) { return Entry.second == Tightest; });
      continue;
    }
    auto After = parseUsage(Trial->Log);
    LimitsTy Next;
    for (auto &[Name, Limit] : Limits) {
      uint64_t Allowed = Before[Name].SpilledBytes;
      if (Before[Name].Registers >= LargeKernel)
        Allowed += countInstructions(Unlimited.Image, Name) * 4 *
                   MaxSpillPercent / 100;
      if (After[Name].SpilledBytes <= Allowed)
        Next[Name] = Limit;
      else if (unsigned Looser = stepNear(Before[Name].Registers, 75);
               Looser > Limit)
        Next[Name] = Looser;
    }
    if (Next == Limits) {
      for (auto &[Name, Limit] : Limits)
        Trial->Log += "ptxas info    : Backhaul limits '" + Name + "' to " +
                      utostr(Limit) + " registers, from " +
                      utostr(Before[Name].Registers) + "\n";
      return *Trial;
    }
    Limits = std::move(Next);
  }
  return Unlimited;
}

bool AssemblerTy::makeImage(StringRef PTX, RegisterBudgetTy Budget, LinkTy Link,
                            StringRef Output) const {
  std::optional<ResultTy> Result = tryAssemble(
      addLimits(PTX, [&](StringRef, StringRef) { return Budget.Registers; }),
      Link);
  if (!Result)
    return false;
  bool UserLimits = any_of(UserOptions, [](StringRef Option) {
    return Option.contains("maxrregcount");
  });
  if (Budget.IsAutomatic && !UserLimits && !isForDebugger(PTX) &&
      !PTX.contains(UnoptimizedMark))
    Result = chooseBudgets(PTX, Link, *Result);
  for (StringRef Line : split(StringRef(Result->Log).rtrim(), '\n'))
    if (isVerbose() || Line.contains("warning"))
      errs() << Line << '\n';
  writeFile(Output, Result->Image);
  return true;
}

} // namespace backhaul::link

//===- KernelTable.cpp - Totals for each kernel ---------------------------===//

#include "common/support/profile/KernelTable.h"

#include "common/support/KernelName.h"

namespace backhaul::profile {

static uint64_t countThreads(const KernelLaunchTy &Launch) {
  return llvm::SaturatingMultiply(Launch.NumBlocks, Launch.BlockSize);
}

void KernelTableTy::addLaunch(KernelLaunchTy Launch) {
  RowTy &Row = Rows[Launch.Symbol];
  if (Row.NumLaunches++ == 0 ||
      countThreads(Launch) > countThreads(Row.Largest))
    Row.Largest = std::move(Launch);
}

void KernelTableTy::addTime(const std::string &Symbol, DurationTy Time) {
  RowTy &Row = Rows[Symbol];
  Row.Time += Time;
  ++Row.NumTimed;
}

void KernelTableTy::print() const {
  constexpr const char *Format =
      "{0,12} {1,10} {2,13} {3,9} {4,7} {5,9}  {6,-12}  {7}";
  if (Rows.empty())
    return;
  trace::printLine("");
  printRow(Format, "device (ms)", "launches", "grid", "registers", "spills",
           "occupancy", "mode", "kernel");
  for (const auto *Entry : sortByTime(Rows)) {
    const auto &[Symbol, Row] = *Entry;
    const KernelLaunchTy &Launch = Row.Largest;
    printRow(Format,
             (Row.NumTimed < Row.NumLaunches ? ">" : "") +
                 describeTime(Row.Time),
             Row.NumLaunches,
             Launch.NumBlocks
                 ? formatText("{0}x{1}", Launch.NumBlocks, Launch.BlockSize)
                 : "-",
             describeFigure(Launch.Facts.Registers),
             describeFigure(Launch.Facts.SpillBytes),
             describeFigure(Launch.Occupancy) + (Launch.Occupancy ? "%" : ""),
             Launch.Facts.Mode, getSourceName(Symbol));
  }
}

SmallVector<FindingTy> KernelTableTy::getFindings() const {
  using BuildTy = KernelFactsTy::BuildTy;
  FindingTy OneTeam = {
      "These kernels have one team, so they use one multiprocessor of the "
      "GPU.\n"
      "Share their loops with `teams distribute parallel for`, and give each\n"
      "launch more iterations."};
  FindingTy Generic = {
      "These kernels run in generic mode, in which one thread of each team\n"
      "works while the others wait for a parallel region. Combine the\n"
      "directives into `teams distribute parallel for`. The wrappers name the\n"
      "obstacle if you compile with -Rpass-missed=backhaul."};
  FindingTy Stock = {
      "These kernels were built without Backhaul's passes. Rebuild them with\n"
      "backhaul-cc or backhaul-c++."};
  FindingTy LeftAlone = {
      "Backhaul could not choose the grid of these kernels, or could not\n"
      "rewrite one of their loops. Common causes are -O0 and a routine such "
      "as\n"
      "omp_get_thread_num. Compile with -O2 -Rpass-missed=backhaul to see\n"
      "which loops the passes leave alone."};

  for (const auto *Entry : sortByTime(Rows)) {
    const auto &[Symbol, Row] = *Entry;
    const KernelLaunchTy &Launch = Row.Largest;
    if (Launch.Facts.Build == BuildTy::NotOpenMP)
      continue;
    FindingTy::PlaceTy Place = {Row.Time, getSourceName(Symbol)};
    if (Place.Text != Launch.Site)
      Place.Text += " at " + Launch.Site;
    // With one team, neither the mode nor the compiler is what limits a kernel.
    if (Launch.NumBlocks == 1) {
      OneTeam.Places.push_back(Place);
      continue;
    }
    if (Launch.Facts.IsGeneric)
      Generic.Places.push_back(Place);
    if (Launch.Facts.Build == BuildTy::Stock)
      Stock.Places.push_back(Place);
    if (Launch.Facts.Build == BuildTy::LeftAlone)
      LeftAlone.Places.push_back(Place);
  }
  return {OneTeam, Generic, Stock, LeftAlone};
}

} // namespace backhaul::profile

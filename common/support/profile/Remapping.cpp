//===- Remapping.cpp - Finding data that is mapped repeatedly -------------===//

#include "common/support/profile/Remapping.h"

#include "llvm/ADT/StringExtras.h"

namespace backhaul::profile {

/// Items of up to this size are mostly arguments and results, which have to be
/// copied each time.
static constexpr size_t LargestIgnoredItem = KiB;

/// Bounds the memory for a program that maps new addresses all the time.
static constexpr size_t MaxRanges = 1 << 18;

/// Returns the site to charge, or null if the range is new.
RemappingTy::SiteTy *RemappingTy::addMapping(RangesTy &Ranges,
                                             const LabelTy &Label) {
  bool IsRepeat = false;
  for (RangesTy::iterator Old;
       (Old = findLastOverlap(Ranges, &RangeTy::Size, Label.HostAddress,
                              Label.Bytes)) != Ranges.end();
       Ranges.erase(Old))
    IsRepeat |=
        Old->first == Label.HostAddress && Old->second.Size == Label.Bytes;
  if (Label.Bytes <= LargestIgnoredItem)
    return nullptr;
  if (Ranges.size() == MaxRanges)
    Ranges.clear();
  SiteTy *Site = IsRepeat ? &Sites[Label.Site] : nullptr;
  Ranges[Label.HostAddress] = {Label.Bytes, Site};
  return Site;
}

void RemappingTy::add(const LabelTy &Label, DurationTy Duration) {
  if (!Label.HostAddress || !Label.Bytes)
    return;
  RangesTy &Ranges = RangesByDevice[Label.Device];
  bool IsMapping = Label.What == what::Allocate;
  SiteTy *Site = nullptr;
  if (IsMapping)
    Site = addMapping(Ranges, Label);
  else if (auto Range =
               findLastOverlap(Ranges, &RangeTy::Size, Label.HostAddress);
           Range != Ranges.end())
    Site = Range->second.Repeater;
  if (!Site)
    return;
  Site->Time += Duration;
  Site->NumMappings += IsMapping;
  Site->CopiedBytes += IsMapping ? 0 : Label.Bytes;
  if (!Label.Name.empty())
    Site->Items[Label.Name].Time += Duration;
}

FindingTy RemappingTy::getFinding() const {
  constexpr size_t MaxNames = 3;
  FindingTy Finding = {
      "Data is mapped again that was on the device before. Map it once, with\n"
      "`target data` around the loop, and `target update` only what changes."};
  for (const auto *Entry : sortByTime(Sites)) {
    const auto &[Source, Site] = *Entry;
    std::string Text =
        formatText("{0}: {1} repeated mapping{2}", Source, Site.NumMappings,
                   Site.NumMappings > 1 ? "s" : "");
    if (Site.CopiedBytes)
      Text += formatText(" copy {0}", describeBytes(Site.CopiedBytes));
    SmallVector<std::string> Names;
    for (const auto *Item : sortByTime(Site.Items))
      if (Names.size() < MaxNames)
        Names.push_back(Item->first);
    if (Site.Items.size() > MaxNames)
      Names.push_back(formatText("and {0} more", Site.Items.size() - MaxNames));
    if (!Names.empty())
      Text += formatText(" ({0})", llvm::join(Names, ", "));
    Finding.Places.push_back({Site.Time, std::move(Text)});
  }
  return Finding;
}

} // namespace backhaul::profile

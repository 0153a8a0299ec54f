//===- SettingsTest.cpp - Settings, and messages about users' text --------===//

#include "common/support/Settings.h"

#include "common/support/Trace.h"
#include "test/unit/Testing.h"

using namespace backhaul;

static SettingsTy with(StringRef Name, const char *Value) {
  return SettingsTy(
      [&](const char *Asked) { return Asked == Name ? Value : nullptr; });
}

TEST(SettingsTest, EmptyMeansUnset) {
  for (const char *Value : {"", "  ", static_cast<const char *>(nullptr)}) {
    SettingsTy Settings = with("LIBOMPTARGET_STACK_SIZE", Value);
    EXPECT_FALSE(Settings.StackSize);
    EXPECT_TRUE(Settings.Complaints.empty());
  }
}

TEST(SettingsTest, ReadsSizes) {
  const std::pair<const char *, size_t> Cases[] = {
      {"0", 0},
      {"010", 10},
      {"0x10", 16},
      {" 64k ", 64 * KiB},
      {"3 MiB", 3 * MiB},
      {"+8G", 8192 * MiB},
      {"1.5G", 1536 * MiB},
      {"1.5 GiB\r\n", 1536 * MiB},
      {"512MB", 512 * MiB},
      {"512Mi", 512 * MiB},
      {".25t", 256 * KiB * MiB},
      {"2.G", 2048 * MiB},
      {"0.1K", 102},
      {"4096.0", 4096},
      {"100 bytes", 100},
      {"0x1B", 27},
      {"18446744073709551615", SIZE_MAX}};
  for (auto [Text, Size] : Cases) {
    EXPECT_EQ(with("LIBOMPTARGET_HEAP_SIZE", Text).HeapSize, Size) << Text;
    EXPECT_EQ(with("BACKHAUL_POOL_LIMIT", Text).IdlePoolLimit.resolve(MiB),
              Size)
        << Text;
  }
  EXPECT_EQ(with("OMP_STACKSIZE", "20000").HostStackSize, 20000 * KiB);
}

TEST(SettingsTest, ReadsSharesOfDeviceMemory) {
  const std::pair<const char *, size_t> Cases[] = {
      {"10%", 8000}, {" 12.5 % ", 10000}, {"0%", 0}, {"100%", 80000}};
  for (auto [Text, Size] : Cases)
    EXPECT_EQ(with("BACKHAUL_POOL_LIMIT", Text).IdlePoolLimit.resolve(80000),
              Size)
        << Text;
}

TEST(SettingsTest, SaysWhyASizeIsAmbiguous) {
  const std::pair<const char *, const char *> Cases[] = {
      {"0.1", "a fraction but no unit"},
      {"1,5G", "a comma may mark"},
      {"1,024M", "a comma may mark"}};
  for (auto [Text, Reason] : Cases) {
    SettingsTy Settings = with("BACKHAUL_POOL_LIMIT", Text);
    ASSERT_EQ(Settings.Complaints.size(), 1U) << Text;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, Reason, Settings.Complaints[0]);
    EXPECT_EQ(Settings.IdlePoolLimit.resolve(0), 256 * MiB);
  }
}

TEST(SettingsTest, ReadsMasksSwitchesAndChoices) {
  EXPECT_EQ(with("LIBOMPTARGET_INFO", "0x30").InfoMask, 0x30U);
  EXPECT_EQ(with("LIBOMPTARGET_INFO", "-1").InfoMask, UINT32_MAX);
  EXPECT_EQ(with("LIBOMPTARGET_DEBUG", "On").DebugLevel, 1U);
  EXPECT_FALSE(with("BACKHAUL_REVERSE_BULK_HELPER", "no").ReverseBulkHelper);
  EXPECT_EQ(with("BACKHAUL_REVERSE_TRANSPORT", "COPY").ReverseTransport,
            ReverseTransportTy::Copy);
  EXPECT_EQ(with("BACKHAUL_COPY_THREADS", "64").CopyThreads, 64U);
}

TEST(SettingsTest, ComplainsAndKeepsTheDefault) {
  const std::pair<const char *, const char *> Cases[] = {
      {"BACKHAUL_REVERSE_POOL", "-1"},
      {"BACKHAUL_REVERSE_POOL", "1.5B"},
      {"BACKHAUL_REVERSE_POOL", "1.2.3G"},
      {"BACKHAUL_REVERSE_POOL", "0x1.8G"},
      {"BACKHAUL_REVERSE_POOL", ".G"},
      {"BACKHAUL_REVERSE_POOL", "1 024"},
      {"BACKHAUL_REVERSE_POOL", "1KM"},
      {"BACKHAUL_POOL_LIMIT", "101%"},
      {"BACKHAUL_POOL_LIMIT", "10M%"},
      {"LIBOMPTARGET_STACK_SIZE", "10%"},
      {"BACKHAUL_REVERSE_POOL", "17179869184G"},
      {"BACKHAUL_REVERSE_POOL", "18446744073709551616"},
      {"BACKHAUL_COPY_THREADS", "0"},
      {"BACKHAUL_COPY_THREADS", "65"},
      {"BACKHAUL_COPY_THREADS", "{0}"},
      {"BACKHAUL_REVERSE_THREAD", "both"},
      {"BACKHAUL_REVERSE_BULK_HELPER", "2"},
      {"LIBOMPTARGET_INFO", "4294967296"}};
  SettingsTy Defaults = with("", nullptr);
  for (auto [Name, Value] : Cases) {
    SettingsTy Settings = with(Name, Value);
    ASSERT_EQ(Settings.Complaints.size(), 1U) << Name << '=' << Value;
    EXPECT_PRED_FORMAT2(testing::IsSubstring,
                        formatText("{0}='{1}' is not valid", Name, Value),
                        Settings.Complaints[0]);
    EXPECT_EQ(Settings.ReversePoolSize, Defaults.ReversePoolSize);
    EXPECT_EQ(Settings.CopyThreads, Defaults.CopyThreads);
  }
}

TEST(TraceTest, ReadsLocations) {
  trace::SourceLocationTy Location(";odd;path/a.c;main;12;3;;");
  EXPECT_TRUE(Location.isKnown());
  EXPECT_EQ(Location.Name, "main");
  EXPECT_EQ(Location.File, "odd;path/a.c");
  EXPECT_EQ(Location.str(), "a.c:12:3");

  Location = trace::SourceLocationTy::ofItem(";A[0:N];a.c;7;9;;");
  EXPECT_EQ(Location.Name, "A[0:N]");
  EXPECT_EQ(Location.str(), "a.c:7:9");
}

TEST(TraceTest, TakesOtherTextForAnUnknownLocation) {
  for (const char *Text : {"", ";", "a.c:1", ";unknown;unknown;0;0;;",
                           static_cast<const char *>(nullptr)})
    EXPECT_EQ(trace::SourceLocationTy(Text).str(), "unknown:0:0");
}

TEST(TraceTest, KeepsUsersTextOnOneLine) {
  testing::internal::CaptureStderr();
  trace::printWarning("a\nb\x1b[2J\x7f %s {0} größe");
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "omptarget warning: a\\x0ab\\x1b[2J\\x7f %s {0} größe\n");
}

//===- ProgramSetTest.cpp - Loading libraries on a device -----------------===//

#include "api/openmp/libraries/ProgramSet.h"

#include "test/unit/FakeDevice.h"
#include "test/unit/TinyImage.h"

#include <thread>

using namespace backhaul;
using namespace backhaul::omptarget;

namespace {

/// A library with one kernel, for which the host has \p Key.
struct TinyLibraryTy {
  explicit TinyLibraryTy(void *Key) : Entry{Key, "value", 0, 0, 0} {}

  TinyImageTy Image;
  OffloadEntryTy Entry;
  ImageDescriptorTy File = {Image.getBytes().begin(), Image.getBytes().end(),
                            &Entry, &Entry + 1};
  BinaryDescriptorTy Descriptor = {1, &File, &Entry, &Entry + 1};
  LibraryRefTy Library = std::make_shared<LibraryTy>(Descriptor);
};

struct ProgramSetTest : FakeDeviceTestTy {
  void update(bool IsNeeded) {
    Programs.update([IsNeeded](const LibraryTy &) { return IsNeeded; });
  }

  Error close(const TinyLibraryTy &Closing) {
    Registry.remove(&Closing.Descriptor)->close();
    return Programs.remove(*Closing.Library);
  }

  /// Null if the kernel is not found.
  const LibraryTy *findOwner() {
    auto Kernel = llvm::expectedToOptional(Programs.findKernel(&Key));
    return Kernel ? Kernel->Pin.get() : nullptr;
  }

  char Key = 0;
  TinyLibraryTy First{&Key};
  LibraryRegistryTy Registry;
  ProgramSetTy Programs{Device, Registry,
                        [] { return makeError("no server"); }};
};

TEST_F(ProgramSetTest, ManyThreadsLoadALibraryOnce) {
  Registry.add(First.Library);
  std::vector<std::jthread> Threads;
  for (int Thread = 0; Thread < 8; ++Thread)
    Threads.emplace_back([this] {
      update(/*IsNeeded=*/true);
      EXPECT_EQ(findOwner(), First.Library.get());
    });
  Threads.clear();
  EXPECT_EQ(Tallies.Loads, 1U);
}

TEST_F(ProgramSetTest, NeitherLoadsNorUnloadsWhileAKernelMayCallTheHost) {
  Registry.add(First.Library);
  std::optional<KernelGateTy::CallingKernelTy> Kernel(Generic.getGate());
  update(/*IsNeeded=*/false);
  EXPECT_EQ(Tallies.Loads, 0U);
  Kernel.reset();
  update(/*IsNeeded=*/false);
  Kernel.emplace(Generic.getGate());
  ASSERT_SUCCESS(close(First));
  EXPECT_FAILURE(Programs.findKernel(&Key), "no registered image");
  EXPECT_EQ(Tallies.Images, 1U);
  Kernel.reset();
  EXPECT_EQ(Tallies.Images, 0U);
}

TEST_F(ProgramSetTest, ASharedKernelPassesToTheNextLibrary) {
  TinyLibraryTy Second(&Key);
  Registry.add(First.Library);
  Registry.add(Second.Library);
  update(/*IsNeeded=*/true);
  EXPECT_EQ(findOwner(), First.Library.get());
  ASSERT_SUCCESS(close(First));
  EXPECT_EQ(findOwner(), Second.Library.get());
}

TEST_F(ProgramSetTest, RemembersWhyALoadFailed) {
  Registry.add(First.Library);
  Tallies.FailsLoads = true;
  update(/*IsNeeded=*/true);
  update(/*IsNeeded=*/true);
  EXPECT_FAILURE(Programs.findKernel(&Key), "the driver says no");
  EXPECT_EQ(Tallies.Loads, 1U);
}

TEST_F(ProgramSetTest, RefusesEntriesOfAnUnknownSize) {
  First.Descriptor.EntriesEnd =
      static_cast<OffloadEntryTy *>(advance(&First.Entry, 8));
  Registry.add(std::make_shared<LibraryTy>(First.Descriptor));
  update(/*IsNeeded=*/true);
  EXPECT_FAILURE(Programs.findKernel(&Key), "the size of an unknown ABI");
}

} // namespace

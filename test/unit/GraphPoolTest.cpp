//===- GraphPoolTest.cpp - Which graph replays a launch -------------------===//

#include "plugin-nvptx/GraphPool.h"

#include "test/unit/FakeDevice.h"

#include <functional>
#include <set>

using namespace backhaul;
using namespace backhaul::nvptx;

namespace {

/// The part of the driver that the pool uses. A graph is the index of its one
/// node's kernel, from 1.
struct FakeGraphsTy {
  std::vector<CUfunction> Kernels;
  unsigned NumChanges = 0;
  bool RefusesChanges = false;
  std::function<void()> DuringNextChange;
  uintptr_t LastGraph = 0;
  CUfunction LastKernel = nullptr;
} Graphs;

void installFakeGraphs() {
  Graphs = {};
  Driver.cuGetErrorName = [](CUresult, const char **) {
    return CUDA_ERROR_UNKNOWN;
  };
  Driver.cuCtxGetLimit = [](size_t *Limit, CUlimit) {
    *Limit = 1024;
    return CUDA_SUCCESS;
  };
  Driver.cuGraphCreate = [](CUgraph *, unsigned) { return CUDA_SUCCESS; };
  Driver.cuGraphAddKernelNode = [](CUgraphNode *, CUgraph, const CUgraphNode *,
                                   size_t,
                                   const CUDA_KERNEL_NODE_PARAMS *Node) {
    Graphs.Kernels.push_back(Node->func);
    return CUDA_SUCCESS;
  };
  Driver.cuGraphInstantiate = [](CUgraphExec *Graph, CUgraph,
                                 unsigned long long) {
    *Graph = toPointer<CUgraphExec_st>(Graphs.Kernels.size());
    return CUDA_SUCCESS;
  };
  Driver.cuGraphExecKernelNodeSetParams =
      [](CUgraphExec Graph, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS *Node) {
        if (Graphs.RefusesChanges)
          return CUDA_ERROR_INVALID_VALUE;
        if (auto Action = std::exchange(Graphs.DuringNextChange, nullptr))
          Action();
        ++Graphs.NumChanges;
        Graphs.Kernels[toAddress(Graph) - 1] = Node->func;
        return CUDA_SUCCESS;
      };
  Driver.cuGraphLaunch = [](CUgraphExec Graph, CUstream) {
    Graphs.LastGraph = toAddress(Graph);
    Graphs.LastKernel = Graphs.Kernels[Graphs.LastGraph - 1];
    return CUDA_SUCCESS;
  };
}

struct GraphPoolTest : FakeDeviceTestTy {
  GraphPoolTest() {
    installFakeGraphs();
    llvm::cantFail(Pool.create(/*Length=*/1, LaunchTy()));
  }
  ~GraphPoolTest() override { Driver = {}; }

  /// Each kernel is in a module of the same number.
  bool launch(uintptr_t Kernel, GraphPoolTy::HeldTy &Held,
              StringRef Parameters = "") {
    LaunchTy Launch = {toPointer<CUmod_st>(Kernel),
                       toPointer<CUfunc_st>(Kernel),
                       {},
                       Parameters};
    CUevent Unused = nullptr;
    bool IsLaunched =
        llvm::cantFail(Pool.tryLaunch(nullptr, &Launch, Held, Unused));
    EXPECT_TRUE(!IsLaunched || Graphs.LastKernel == Launch.Function);
    return IsLaunched;
  }

  void raiseStackLimit() {
    Driver.cuCtxSetLimit = [](CUlimit, size_t) { return CUDA_SUCCESS; };
    DeviceInfoTy Info;
    Info.MemorySize = 1024 * MiB;
    Info.NumMultiprocessors = Info.MaxThreadsPerMultiprocessor = 1;
    llvm::cantFail(Stack.raise(4 * KiB, Info));
  }

  ContextTy Context{Generic};
  StackLimitTy Stack{Context};
  GraphPoolTy Pool{Context, Stack};
  GraphPoolTy::HeldTy Stream;
};

TEST_F(GraphPoolTest, ChangesAGraphOnlyIfTheLaunchDiffers) {
  for (uintptr_t Kernel : {1, 2, 3, 1, 2, 3}) {
    EXPECT_TRUE(launch(Kernel, Stream));
    Stream.clear();
  }
  EXPECT_EQ(Graphs.NumChanges, 3U);
  EXPECT_TRUE(launch(1, Stream, "other"));
  EXPECT_EQ(Graphs.NumChanges, 4U);
}

TEST_F(GraphPoolTest, AGraphTakesUpARaisedStackLimit) {
  EXPECT_TRUE(launch(1, Stream));
  raiseStackLimit();
  EXPECT_TRUE(launch(1, Stream) && launch(1, Stream));
  // The node has gone to the placeholder and back, once.
  EXPECT_EQ(Graphs.NumChanges, 3U);
}

TEST_F(GraphPoolTest, DoesNotTrustANodeThatChangedWhileTheLimitDid) {
  Graphs.DuringNextChange = [this] { raiseStackLimit(); };
  EXPECT_FALSE(launch(1, Stream));
  EXPECT_TRUE(launch(1, Stream));
  EXPECT_EQ(Graphs.NumChanges, 3U);
}

TEST_F(GraphPoolTest, BusyStreamsNeverShareAGraph) {
  std::vector<GraphPoolTy::HeldTy> Streams(Graphs.Kernels.size());
  std::set<uintptr_t> Used;
  for (GraphPoolTy::HeldTy &Held : Streams) {
    EXPECT_TRUE(launch(1, Held));
    EXPECT_TRUE(Used.insert(Graphs.LastGraph).second);
  }
  EXPECT_FALSE(launch(1, Stream));
  Streams.pop_back();
  EXPECT_TRUE(launch(1, Stream));
}

TEST_F(GraphPoolTest, OneStreamLeavesGraphsForOthers) {
  for (uintptr_t Kernel = 1; Kernel <= 6; ++Kernel)
    EXPECT_EQ(launch(Kernel, Stream), Kernel <= 4);
  EXPECT_TRUE(launch(2, Stream));
}

TEST_F(GraphPoolTest, LeavesARefusedKernelToAPlainLaunch) {
  Graphs.RefusesChanges = true;
  EXPECT_FALSE(launch(1, Stream));
  EXPECT_EQ(Graphs.LastGraph, 0U);
}

TEST_F(GraphPoolTest, NoGraphKeepsAKernelOfAForgottenModule) {
  EXPECT_TRUE(launch(1, Stream) && launch(2, Stream));
  ASSERT_SUCCESS(Pool.forget(toPointer<CUmod_st>(1)));
  EXPECT_EQ(llvm::count(Graphs.Kernels, toPointer<CUfunc_st>(1)), 0);
  EXPECT_EQ(llvm::count(Graphs.Kernels, toPointer<CUfunc_st>(2)), 1);
}

} // namespace

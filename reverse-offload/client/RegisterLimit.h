//===- RegisterLimit.h - Keep a function within 32 registers ----*- C++ -*-===//
//
// A kernel needs as many registers as the hungriest function that it can reach,
// and ptxas does not spare them in a function that has no limit. With 32, a
// multiprocessor can still run all the threads that it has room for.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_REGISTERLIMIT_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_REGISTERLIMIT_H

/// PTX that may stand once in the body of a function that is never inlined. The
/// directive of this name would need PTX 8.8, and LLVM cannot emit it. A ptxas
/// that does not know the pragma ignores it.
#define BACKHAUL_REGISTER_LIMIT ".pragma \"local_maxnreg 32\";"

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_REGISTERLIMIT_H

//===- RegisterLimit.h - Keep a function within 32 registers ----*- C++ -*-===//
//
// A kernel needs as many registers as the most demanding function that it can
// reach, and ptxas uses them freely in a function that has no limit. With 32
// registers per thread, a multiprocessor still reaches full occupancy.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_REGISTERLIMIT_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_REGISTERLIMIT_H

/// PTX that may appear once in the body of a function that is never inlined.
/// The directive of the same name would need PTX 8.8, and LLVM cannot emit it.
/// A ptxas that does not know the pragma ignores it.
#define BACKHAUL_REGISTER_LIMIT ".pragma \"local_maxnreg 32\";"

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_REGISTERLIMIT_H

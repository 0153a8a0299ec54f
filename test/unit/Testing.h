//===- Testing.h - What all unit tests share --------------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_TESTING_H
#define BACKHAUL_TEST_UNIT_TESTING_H

#include "common/support/Support.h"

#include <gtest/gtest.h>

namespace backhaul {

/// Empty for success.
inline std::string messageOf(Error Err) {
  return llvm::toString(std::move(Err));
}

template <typename T> std::string messageOf(Expected<T> Result) {
  return messageOf(Result.takeError());
}

} // namespace backhaul

#define EXPECT_FAILURE(Result, Text)                                           \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Text, messageOf(Result))
#define ASSERT_SUCCESS(Result) ASSERT_EQ(messageOf(Result), "")

#endif // BACKHAUL_TEST_UNIT_TESTING_H

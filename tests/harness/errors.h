#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "phi/common/errors.h"

namespace phi::test {

inline testing::AssertionResult Refuses(const std::function<void()>& call, ErrorCode code,
                                        std::string_view message) {
  try {
    call();
  } catch (const EnforceNotMet& error) {
    if (error.code() == code &&
        std::string_view(error.what()).find(message) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "threw code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "threw nothing";
}

}  // namespace phi::test

// The statement must throw an error of this kind whose message holds `message`.
#define EXPECT_REFUSED(statement, CODE, message) \
  EXPECT_TRUE(::phi::test::Refuses([&] { statement; }, ::phi::ErrorCode::CODE, message))

#include "stanford/kernels.h"

namespace brcc::test {
namespace {

using brook::stream;

TEST(Discard, LeavesTheOldValue) {
  const stream result = filled(Floats{7, 7, 7});
  keepPositive(filled(Floats{1, -1, 2}), result);
  EXPECT_THAT(componentsOf(result), ElementsAre(1, 7, 2));
}

TEST(Masks, QueryCountsWhatWasWritten) {
  const stream signs = filled(Floats{1, -1, 2, 3}, {2, 2}), result = stream::create<float>(2, 2);
  brook::write_query query = brook::write_query::create();
  query.begin();
  keepPositive(signs, result);
  copy(signs, result);
  query.end();
  copy(signs, result);
  EXPECT_EQ(query.count(), 3 + 4);
}

TEST(Masks, MarkedPositionsAreSkipped) {
  const stream result = stream::create<float>(2, 2), nines = filled(Floats{9, 9, 9, 9}, {2, 2});
  brook::write_mask mask = brook::write_mask::create(2, 2);
  mask.bind();
  mask.enableSet();
  keepPositive(filled(Floats{1, -1, -1, 3}, {2, 2}), result);
  mask.disableSet();
  mask.enableTest();
  copy(nines, result);
  EXPECT_THAT(componentsOf(result), ElementsAre(1, 9, 9, 3));
  mask.clear();
  copy(nines, result);
  mask.unbind();
  EXPECT_THAT(componentsOf(result), ElementsAre(9, 9, 9, 9));
}

}  // namespace
}  // namespace brcc::test

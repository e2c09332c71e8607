// What Stream<T> has from C++11 on: sizes, containers, and the caller's own memory.
#include <span>

#include "kernels.h"
#include "runtime/streams.h"

int climb_twice(int height);

namespace brcc::test {
namespace {

template <class Container>
constexpr bool isReadable = requires(Stream<int> stream, Container elements) { stream.read(elements); };
template <class Container>
constexpr bool isWritable = requires(Stream<int> stream, Container elements) { stream.write(elements); };
static_assert(isReadable<std::span<const int>> && isWritable<std::array<int, 3>> && isWritable<int*>);
static_assert(!isReadable<std::vector<float>> && !isWritable<std::vector<unsigned>> &&
              !isWritable<std::span<const int>>);

TEST(Containers, GiveSizes) {
  const int width = 3;
  EXPECT_THAT(Stream<int>(std::size_t{5}).dimensions(), ElementsAre(5));
  EXPECT_THAT(Stream<int>(0).dimensions(), ElementsAre(0));
  EXPECT_THAT(Stream<int>({7}).dimensions(), ElementsAre(7));
  EXPECT_THAT(Stream<int>({width, 2U}).dimensions(), ElementsAre(3, 2));
  EXPECT_THAT((Stream<int>{width, 2, 4}).dimensions(), ElementsAre(3, 2, 4));
  EXPECT_EQ(Stream<int>(-width).error(), BR_ERROR_DECLARATION);
  EXPECT_EQ(Stream<int>(1ULL << 32).error(), BR_ERROR_DECLARATION);
  EXPECT_EQ(Stream<int>({1, 2, 3, 4, 5}).error(), BR_ERROR_DECLARATION);

  const Stream<int> none, out(1);
  EXPECT_EQ(none.rank() + none.size(), 0);
  EXPECT_EQ(none.error(), BR_NO_ERROR);
  add(none, out, out);
  EXPECT_THAT(out.errorLog(), HasSubstr("gave no size"));
}

TEST(Containers, MustHaveTheLengthOfTheStream) {
  const Stream<int> stream({2, 2});
  Ints four{1, 2, 3, 4}, three(3, 9);
  streamRead(stream, four);
  stream.read(three);
  EXPECT_EQ(stream.error(), BR_ERROR_READ);
  stream.write(three);
  EXPECT_THAT(stream.errorLog(), HasSubstr("the stream has 4 elements, but the container 3"));
  EXPECT_THAT(three, ElementsAre(9, 9, 9));
  stream.domain(int2(1, 0), int2(2, 2)).fill(-1);
  stream.write(std::span(four));
  EXPECT_THAT(four, ElementsAre(1, -1, 3, -1));
}

TEST(Containers, FillAnyType) {
  const Stream<char3> narrow(5);
  narrow.fill(char3(-1, 2, -3));
  std::array<char3, 5> chars;
  narrow.write(chars);
  EXPECT_EQ(chars[4].z, static_cast<char>(-3));
  const Stream<double> wide(3);
  wide.fill(0.1);
  std::vector<double> doubles(3);
  streamWrite(wide, doubles);
  EXPECT_THAT(doubles, testing::Each(0.1));
}

TEST(Wrapping, EachCallSeesAndChangesTheCallersMemory) {
  Ints in = randomInts(1001), out(1002, 7);
  const auto a = Stream<int>::wrap(std::as_const(in)), o = Stream<int>::wrap(out.data() + 1, 1001);
  for (const int first : {5, 6}) {
    in[0] = first;
    add(a, a, o);
    EXPECT_THAT(std::span(out).first(2), ElementsAre(7, 2 * first));
    EXPECT_EQ(out[1001], 2 * in[1000]);
  }
  out[3] = -9;
  o.domain(0, 2).fill(1);
  EXPECT_THAT(std::span(out).first(4), ElementsAre(7, 1, 1, -9));
  o.assign(a);
  EXPECT_EQ(out[1001], in[1000]);
  EXPECT_EQ(o.error(), BR_NO_ERROR);
  add(o, o, a);
  EXPECT_THAT(a.errorLog(), HasSubstr("wraps constant memory"));
}

TEST(Wrapping, TakesStructsAndMemoryThatIsWrappedTwice) {
  std::vector<Padded> structs(3, Padded{4, {1.5, 0}, 2, float3()});
  const auto stream = Stream<Padded>::wrap(std::span(structs));
  touch(stream, stream);
  EXPECT_EQ(structs[2].inner.weight, 3.0);

  Ints values = randomInts(500);
  const Ints reversed(values.rbegin(), values.rend());
  mirror(499, Stream<int>::wrap(values), Stream<int>::wrap(values));
  EXPECT_EQ(values, reversed);
}

TEST(Members, OfHostStructsMayBeStreams) { EXPECT_EQ(climb_twice(10), 26); }

}  // namespace
}  // namespace brcc::test

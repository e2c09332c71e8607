// Streams of structs that are packed, nested with padding, or have `fixed` fields.
#include "odd_structs.h"

#include "runtime/streams.h"

namespace brcc::test {
namespace {

Stream<Record> records() { return streamOf<Record>({3}, {{1, 10}, {7, 200}, {3, 3000}}); }

Ints fieldsOf(const Stream<Record>& stream) {
  Ints fields;
  for (const Record& record : contents(stream, stream.size())) fields.insert(fields.end(), {record.tag, record.count});
  return fields;
}

TEST(OddStructs, PackedOnesAreMappedGatheredScatteredAndReduced) {
  const Stream<Record> result = streamOf<Record>({3});
  advance_record(records(), result);
  EXPECT_THAT(fieldsOf(result), ElementsAre(2, 20, 8, 400, 4, 6000));
  reverse_records(2, records(), result);
  EXPECT_THAT(fieldsOf(result), ElementsAre(3, 3000, 7, 200, 1, 10));
  Record all{};
  merge_records(records(), all);
  EXPECT_THAT((Ints{all.tag, all.count}), ElementsAre(7, 3210));
}

TEST(OddStructs, FixedFieldsMayBeNestedOrPacked) {
  const Stream<Texel> texels = streamOf<Texel>({2}, {{{{1, 2}, {3, 4}}, 5, 6}, {{{11, 12}, {13, 14}}, 15, 16}});
  shade_texel(streamOf<Fragment>({2}, {{5, 100}, {55, -100}}), texels, texels);
  std::vector<Ints> fields;
  for (const auto& [shades, mark, weight] : contents(texels, 2)) {
    // On Arm, the host's char is unsigned.
    const auto depth = static_cast<signed char>(shades[1].index);
    fields.push_back({shades[0].level.x, shades[0].index, shades[1].level.x, depth, mark, static_cast<int>(weight)});
  }
  EXPECT_THAT(fields, ElementsAre(Ints{3, 4, 250, 100, 7, 12}, Ints{13, 14, 200, -100, 17, 32}));
}

}  // namespace
}  // namespace brcc::test

#include "runtime/stanford/types.h"

#include <array>

#include "runtime/brook/streams/error_log.h"

namespace brcc::stanford {
namespace {

using namespace brook;

/// A scalar and its vectors, which follow it in both enums.
struct Family {
  StreamType code;
  BRformat format;
  int widths = 4;
};

constexpr std::array families{Family{__BRTFLOAT, BR_FORMAT_FLOAT_1},
                              Family{__BRTFIXED, BR_FORMAT_FIXED_1},
                              Family{__BRTSHORTFIXED, BR_FORMAT_SHORTFIXED_1},
                              Family{__BRTDOUBLE, BR_FORMAT_DOUBLE_1, 2},
                              Family{__BRTCHAR, BR_FORMAT_CHAR_1},
                              Family{__BRTINT, BR_FORMAT_INT_1},
                              Family{__BRTUINT, BR_FORMAT_UINT_1},
                              Family{__BRTUCHAR, BR_FORMAT_UCHAR_1},
                              Family{__BRTSHORT, BR_FORMAT_SHORT_1},
                              Family{__BRTUSHORT, BR_FORMAT_USHORT_1}};

/// By format.
constexpr auto lists = [] {
  std::array<std::array<StreamType, 2>, BR_FORMAT_SHORTFIXED_4 + 1> result{};
  for (const Family& family : families)
    for (int i = 0; i < family.widths; ++i)
      result[family.format + i] = {static_cast<StreamType>(family.code + i), __BRTNONE};
  return result;
}();

std::optional<BRformat> formatOf(StreamType code) {
  for (std::size_t format = 0; format < lists.size(); ++format)
    if (lists[format][0] == code) return static_cast<BRformat>(format);
  return std::nullopt;
}

}  // namespace

runtime::ElementType elementTypeOf(const StreamType* codes) {
  if (codes == nullptr || *codes == __BRTNONE) throw runtime::Failure(BR_ERROR_DECLARATION, "the type has no fields");
  std::vector<BRformat> formats;
  for (; *codes != __BRTNONE; ++codes) {
    const std::optional<BRformat> format = formatOf(*codes);
    if (!format) throw runtime::Failure(BR_ERROR_DECLARATION, "{} is not the code of a type", static_cast<int>(*codes));
    formats.push_back(*format);
  }
  return runtime::ElementType(formats);
}

}  // namespace brcc::stanford

const brook::StreamType* brook::stanford::streamTypeOf(BRformat format) { return brcc::stanford::lists[format].data(); }

unsigned brook::getElementSize(StreamType type) {
  const std::optional<BRformat> format = brcc::stanford::formatOf(type);
  return format ? brcc::runtime::formatOf(*format).bytes() : 0;
}

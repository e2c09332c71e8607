#include "runtime/lift/formats.h"

namespace brcc::lift {

using namespace ir;

Value quantised(Factory& e, device::Format format, Value word) {
  const Value positive = e.op(Op::FMax, e.op(Op::AsFloat, word), e.f32(0));
  const Value scaled = e.op(Op::FMul, e.op(Op::FMin, positive, e.f32(1)), e.f32(format.rawOne()));
  return e.op(Op::FToS, e.op(Op::FAdd, scaled, e.f32(0.5F)));
}

Value dequantised(Factory& e, device::Format format, Value raw) {
  return e.op(Op::AsInt, e.op(Op::FDiv, e.op(Op::SToF, raw), e.f32(format.rawOne())));
}

Value throughMemory(Factory& e, device::Format format, const std::array<Value, 4>& words, unsigned lane) {
  using enum device::Channel;
  if (sampledLane(format, lane) >= format.lanes) return e.i32(absentWord(lane));
  const Value word = words[sampledLane(format, lane)];
  if (format.isNormalized()) return dequantised(e, format, quantised(e, format, word));
  if (format.channel == Word) return word;
  const Value spareBits = e.i32(32 - 8 * format.channelBytes());
  const bool isSigned = format.channel == Int8 || format.channel == Int16;
  return e.op(isSigned ? Op::SShr : Op::UShr, e.op(Op::Shl, word, spareBits), spareBits);
}

}  // namespace brcc::lift

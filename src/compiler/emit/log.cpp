#include "compiler/emit/log.h"

#include "compiler/emit/addressing.h"
#include "compiler/lower/arithmetic.h"

namespace brcc::emit {

using ir::Op;
using ir::Value;
namespace log = signature::log;

Value Log::numberOfThread() {
  const Values relative = b_.map(Op::ISub, position_, slots_.domainOffset(position_.size()));
  return encode(b_, relative, slots_.domainSize(position_.size()));
}

Value Log::update(AtomicKind kind, Value index, Value operand) {
  return b_.access(Op::AtomicBuffer, uav(), static_cast<unsigned>(kind), index, operand, b_.i32(0));
}

void Log::append(std::uint32_t message, const Values& words) {
  if (!shader_.pass().hasLog) return;
  Values record{numberOfThread(), b_.i32(message)};
  record.append(words);
  const Value part = b_.op(Op::ISub, b_.i32(32), leadingZeros(b_, {record[0]})[0]);
  const Value place = update(AtomicKind::Add, part, b_.i32(record.size()));

  b_.beginIf(b_.op(Op::ULt, place, b_.i32(log::capacity)));
  const std::uint32_t header = log::headerWords(shader_.signature.messages);
  const Value first = b_.op(Op::IAdd, b_.op(Op::IMul, part, b_.i32(log::partWords)), place);
  for (std::uint32_t i = 0; i < record.size(); ++i)
    b_.access(Op::StoreBuffer, uav(), 0, b_.op(Op::IAdd, first, b_.i32(header + i)), b_.boolean(true), record[i]);
  b_.beginElse();
  update(AtomicKind::UMin, part, b_.i32(log::full));
  b_.endIf();
}

void Log::noteFailure(std::uint32_t message) {
  if (shader_.pass().hasLog) update(AtomicKind::UMax, b_.i32(log::parts + message), b_.op(Op::Not, numberOfThread()));
}

}  // namespace brcc::emit

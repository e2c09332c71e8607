#include "brook/stanford/Call.h"

#include <algorithm>

#include "runtime/brook/calls/run.h"
#include "runtime/brook/services.h"
#include "runtime/stanford/elements.h"
#include "runtime/stanford/failures.h"
#include "runtime/stanford/masked_shaders.h"
#include "runtime/stanford/masks.h"
#include "runtime/stanford/system.h"
#include "runtime/stanford/types.h"

using namespace brcc;
using namespace brcc::runtime;
using namespace brcc::stanford;

namespace brook::stanford {

class Call::State {
public:
  explicit State(const void* const* table) : call(KernelCode::of(table), true) {}

  void push(Role role, const StreamData& stream) { call.pushStream(role, stream.impl()); }

  void run() {
    if (call.findResult() != nullptr) {
      reduce();
    } else if (Coverage::isWanted() && vouts.empty() && call.find(Role::Output) != nullptr) {
      runMasked();
    } else {
      brcc::runtime::run(call, nullptr);
    }
    for (const auto& [handle, pushed] : vouts) *handle = handleTo(pushed);
    for (const Argument& argument : call.arguments()) {
      if (!argument.isWritten()) continue;
      tellErrorsOf(StreamData(argument.stream));
      if (argument.stream->exists()) noteWork(*argument.stream->elements.storage);
    }
  }

  std::string operation() const { return fmt::format("kernel '{}'", call.descriptor().kernelName()); }

  brcc::runtime::Call call;
  std::vector<std::pair<stream*, StreamData>> vouts;
  void* variable = nullptr;

private:
  /// Partial results have the input's type, so the input takes the result's first.
  void reduce() {
    Argument* input = call.find(Role::Input);
    const Argument* result = call.find(variable != nullptr ? Role::ReduceToValue : Role::Reduce);
    if (input != nullptr && input->stream->exists() && result->stream->exists()) {
      const ElementType &given = input->stream->elements.type(), &wanted = result->stream->elements.type();
      if (given != wanted && given.isPacked() && wanted.isPacked())
        call.replaceStream(*input, converted(StreamData(input->stream), wanted).impl());
    }
    brcc::runtime::run(call, nullptr);
    if (variable != nullptr && !result->stream->errors.hasError()) StreamData(result->stream).write(variable, nullptr);
  }

  void runMasked() {
    const StreamImpl& output = *call.find(Role::Output)->stream;
    const Coverage coverage(output);
    if (!output.elements.device().info().runsShaders)
      throw Failure(BR_ERROR_NOT_SUPPORTED, "write masks and queries do not work with BRT_RUNTIME=source");
    call.code = {&maskedForm(call.descriptor(), static_cast<int>(call.arguments().size()))};
    push(Role::Input, coverage.marks());
    push(Role::Output, coverage.survivors());
    brcc::runtime::run(call, nullptr);
    coverage.record();
  }
};

Call::Call(const void* const* table) : state_(new State(table)) {}
Call::~Call() { delete state_; }

void Call::pushConstant(const void* value, BRformat format) {
  const ConstImpl constant{value, 1, format};
  state_->call.pushConstant(&constant);
}

void Call::PushStream(const stream& input) { state_->push(Role::Input, dataOf(input)); }
void Call::PushGatherStream(const stream& gather) { state_->push(Role::Gather, dataOf(gather)); }
void Call::PushOutput(const stream& output) { state_->push(Role::Output, dataOf(output)); }
void Call::PushScatterStream(const stream& scatter) { state_->push(Role::Scatter, dataOf(scatter)); }
void Call::PushReduceStream(const stream& result) { state_->push(Role::Reduce, dataOf(result)); }

void Call::PushVout(stream& output, const StreamType* type) {
  const StreamData pushed = dataOf(stream(type, Extents(0)));
  state_->call.pushVout(pushed.impl());
  state_->vouts.emplace_back(&output, pushed);
}

void Call::pushReduce(void* result, const StreamType* type) {
  state_->variable = result;
  state_->push(Role::ReduceToValue, dataOf(stream(type, Extents(1))));
}

void Call::Declare(const StreamType* type) { state_->call.arguments().back().declaredType = elementTypeOf(type); }

void Call::run() {
  try {
    state_->run();
  } catch (const std::exception& cause) {
    tell(fmt::format("{}: {}\n", state_->operation(), cause.what()));
  }
}

}  // namespace brook::stanford

#include "brook/Kernel.h"

#include "runtime/brook/calls/run.h"

using brcc::runtime::Role;

class KernelImpl : public brcc::runtime::Call {
public:
  using Call::Call;
};

namespace brook {

Kernel::Kernel(const void* const* table, KernelType) : call_(new KernelImpl(brcc::runtime::KernelCode::of(table))) {}
Kernel::~Kernel() { delete call_; }

void Kernel::PushStream(StreamImpl* stream) { call_->pushStream(Role::Input, stream); }
void Kernel::PushGatherStream(StreamImpl* stream) { call_->pushStream(Role::Gather, stream); }
void Kernel::PushOutput(StreamImpl* stream) { call_->pushStream(Role::Output, stream); }
void Kernel::PushScatterStream(StreamImpl* stream) { call_->pushStream(Role::Scatter, stream); }
void Kernel::PushVout(StreamImpl* stream) { call_->pushVout(stream); }
void Kernel::PushReduceStream(StreamImpl* stream) { call_->pushStream(Role::Reduce, stream); }
void Kernel::PushReduce(StreamImpl* stream) { call_->pushStream(Role::ReduceToValue, stream); }
void Kernel::PushConstant(ConstImpl* constant) { call_->pushConstant(constant); }

void Kernel::PushConstantBuffer(ConstImpl* constant, unsigned int rank, const unsigned int* dimensions) {
  call_->pushConstantArray(constant, {dimensions, dimensions != nullptr ? rank : 0});
}

void Kernel::run(const ArgumentInfo* info) const { brcc::runtime::run(*call_, info); }

void Kernel::scan(const void* first) const { brcc::runtime::runAsScan(*call_, first); }

}  // namespace brook

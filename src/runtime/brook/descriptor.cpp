#include "runtime/brook/descriptor.h"

#include <iterator>
#include <sstream>
#include <utility>

namespace brcc::runtime {

device::Program* Shader::find(const device::Device& device) const {
  for (const Loaded* entry = newest_.load(std::memory_order_acquire); entry != nullptr; entry = entry->next.get())
    if (entry->device == &device) return entry->program.get();
  return nullptr;
}

const lift::Module& Shader::module() {
  const std::lock_guard lock(loading_);
  if (!module_) module_.emplace(il_);
  il_ = std::string();
  return *module_;
}

device::Program& Shader::programOn(device::Device& device) {
  if (device::Program* program = find(device)) return *program;
  const lift::Module& loaded = module();
  const std::lock_guard lock(loading_);
  if (device::Program* program = find(device)) return *program;
  Owned<device::Program> program(device.load(loaded, {kernelName_, true}).release());
  loaded_ = std::make_unique<Loaded>(&device, std::move(program), std::move(loaded_));
  newest_.store(loaded_.get(), std::memory_order_release);
  return *loaded_->program;
}

std::uint32_t Shader::threadsPerGroup() {
  if (threadsPerGroup_ == 0) threadsPerGroup_ = module().program().threadsPerGroup;
  if (threadsPerGroup_ == 0) throw device::Error("a pass is marked as a compute shader, but is not one");
  return threadsPerGroup_;
}

Shader& Shader::variant(std::string_view key, const std::function<lift::Module()>& make) {
  const std::lock_guard lock(editing_);
  const auto known = variants_.find(key);
  if (known != variants_.end()) return known->second;
  return variants_.try_emplace(std::string(key), make(), kernelName_).first->second;
}

}  // namespace brcc::runtime

namespace brook {
namespace {

using brcc::signature::Form;

Technique& withForm(Technique& technique, Form form, unsigned roundLength = 0) {
  technique.getData()->form = form;
  technique.getData()->roundLength = roundLength;
  return technique;
}

}  // namespace

std::span<const PassData> KernelDescData::passes() const {
  for (const std::optional<TechniqueData>* technique : {&plain, &translated})
    if (*technique) return (*technique)->passes;
  return {};
}

std::string KernelDescData::kernelName() const { return passes().empty() ? "" : passes().front().kernelName(); }

std::string PassData::kernelName() const {
  // Passes are named __<kernel>_cal_desc_tech<T>_pass<N>.
  const std::string trimmed = name.starts_with("__") ? name.substr(2) : name;
  return trimmed.substr(0, trimmed.rfind("_cal_desc_"));
}

Pass::Pass(const char* name) : data_(new PassData{{name != nullptr ? name : ""}}) { image(nullptr); }
Pass::Pass(const Pass& other) : data_(new PassData(*other.data_)) {}
Pass::~Pass() { delete data_; }

Pass& Pass::operator=(const Pass& other) {
  if (this != &other) *data_ = *other.data_;
  return *this;
}

Pass& Pass::image(const char* il) {
  data_->shader = std::make_shared<brcc::runtime::Shader>(il != nullptr ? il : "", data_->kernelName());
  return *this;
}

Pass& Pass::constant(int argument, ConstUsage usage) {
  using enum brcc::signature::Usage;
  constexpr std::array usages{Value, StreamShape, BufferShape, ReductionFactor, Pitch, SizeBeforeResizing, Strides};
  data_->constants.push_back({argument, usages.at(usage)});
  return *this;
}

Pass& Pass::constArray(int argument, int) {
  data_->constantArrays.push_back(argument);
  return *this;
}

Pass& Pass::input(int argument, int field, AccessType) {
  data_->inputs.push_back({argument, static_cast<unsigned>(field)});
  return *this;
}

Pass& Pass::output(int argument, int field, AccessType access) {
  (access == ACCESS_STREAM ? data_->outputs : data_->scatters).push_back({argument, static_cast<unsigned>(field)});
  return *this;
}

Pass& Pass::uav(int argument, int field, int rank, int parts) {
  data_->uavs.push_back(
      {{argument, static_cast<unsigned>(field)}, static_cast<unsigned>(rank), static_cast<unsigned>(parts)});
  return *this;
}

Pass& Pass::computeShader() {
  data_->isCompute = true;
  return *this;
}

Pass& Pass::boxGroups(unsigned int width, unsigned int height, unsigned int depth) {
  data_->groupBox = {width, height, depth, 1};
  return *this;
}

Pass& Pass::exactDomain() {
  data_->hasExactDomain = true;
  return *this;
}

Pass& Pass::pushesAtMostOnce() {
  data_->pushesAtMostOnce = true;
  return *this;
}

Pass& Pass::tallies() {
  data_->tallies = true;
  return *this;
}

Technique::Technique() : data_(new TechniqueData) {}
Technique::Technique(const Technique& other) : data_(new TechniqueData(*other.data_)) {}
Technique::~Technique() { delete data_; }

Technique& Technique::operator=(const Technique& other) {
  if (this != &other) *data_ = *other.data_;
  return *this;
}

Technique& Technique::pass(const Pass& next) {
  data_->passes.push_back(*next.getData());
  return *this;
}

Technique& Technique::addressTranslation() { return withForm(*this, Form::Translated); }
Technique& Technique::general() { return withForm(*this, Form::General); }
Technique& Technique::serial() { return withForm(*this, Form::Serial, 1); }
Technique& Technique::grouped(unsigned int roundLength) { return withForm(*this, Form::Grouped, roundLength); }

KernelDesc::KernelDesc(const brcc::signature::Descriptor& descriptor) : data_(new KernelDescData{descriptor.facts}) {
  for (const auto& [form, roundLength, passes] : descriptor.techniques) {
    Technique described;
    for (const brcc::signature::PassDescriptor& pass : passes) {
      Pass made(nullptr);
      *made.getData() = {pass};
      described.pass(made.image(std::exchange(made.getData()->il, {}).c_str()));
    }
    technique(withForm(described, form, roundLength));
  }
  for (const brcc::signature::Descriptor& part : descriptor.parts)
    part.part == brcc::signature::Part::MappingFold ? mappingFold(KernelDesc(part)) : foldOperator(KernelDesc(part));
}

KernelDesc::KernelDesc() : data_(new KernelDescData) {}
KernelDesc::KernelDesc(const KernelDesc& other) : data_(new KernelDescData(*other.data_)) {}
// At an exit, another thread may still be calling the kernel.
KernelDesc::~KernelDesc() { brcc::runtime::DeleteUnlessExiting<KernelDescData>()(data_); }

KernelDesc& KernelDesc::operator=(const KernelDesc& other) {
  if (this != &other) *data_ = *other.data_;
  return *this;
}

KernelDesc& KernelDesc::technique(const Technique& next) {
  const TechniqueData& data = *next.getData();
  const std::array forms{&data_->plain, &data_->translated, &data_->general, &data_->serial, &data_->grouped};
  if (!data.passes.empty()) *forms[static_cast<std::size_t>(data.form)] = data;
  return *this;
}

KernelDesc& KernelDesc::commutes() {
  data_->order = brcc::signature::Order::Free;
  return *this;
}

KernelDesc& KernelDesc::isSequential() {
  data_->order = brcc::signature::Order::Sequential;
  return *this;
}

KernelDesc& KernelDesc::identity(unsigned int x, unsigned int y, unsigned int z, unsigned int w) {
  data_->identity.push_back({x, y, z, w});
  return *this;
}

KernelDesc& KernelDesc::mappingFold(const KernelDesc& reduction) {
  data_->mappingFold = std::make_shared<KernelDesc>(reduction);
  return *this;
}

KernelDesc& KernelDesc::foldOperator(const KernelDesc& reduction) {
  data_->foldOperator = std::make_shared<KernelDesc>(reduction);
  return *this;
}

KernelDesc& KernelDesc::indexesByFloats() {
  data_->indexesByFloats = true;
  return *this;
}

KernelDesc& KernelDesc::planeGather(int argument) {
  data_->planeGathers.push_back(argument);
  return *this;
}

KernelDesc& KernelDesc::runsOverInput() {
  data_->runsOverInput = true;
  return *this;
}

KernelDesc& KernelDesc::message(unsigned int number, const char* text, bool isAssertion) {
  data_->messages[number] = {text != nullptr ? text : "", isAssertion};
  return *this;
}

KernelDesc& KernelDesc::argumentNames(const char* names) {
  std::istringstream words(names != nullptr ? names : "");
  data_->argumentNames.assign(std::istream_iterator<std::string>(words), {});
  return *this;
}

}  // namespace brook

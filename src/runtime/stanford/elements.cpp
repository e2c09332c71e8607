#include "runtime/stanford/elements.h"

#include <algorithm>
#include <atomic>

#include "runtime/stanford/failures.h"

void brook::stanford::Counted::acquireReference() { ++std::atomic_ref(references_); }

void brook::stanford::Counted::releaseReference() {
  if (--std::atomic_ref(references_) == 0) delete this;
}

namespace brcc::stanford {

Elements::Elements(const brook::StreamData& data) : data_(data) {
  if (!data.impl()->exists()) return;
  const runtime::Region& region = data.impl()->elements;
  rank_ = region.rank;
  std::reverse_copy(region.shape.begin(), region.shape.begin() + rank_, extents_.begin());
}

unsigned Elements::getTotalSize() const { return brcc::countOf(data_.impl()->elements.shape); }

brook::StreamType Elements::getIndexedFieldType(unsigned i) const {
  return i < getFieldCount() ? *brook::stanford::streamTypeOf(type().fields[i].type) : brook::__BRTNONE;
}

void* Elements::getData(unsigned) {
  lent_.resize(std::size_t{getTotalSize()} * getElementSize());
  Write(lent_.data());
  return lent_.data();
}

void Elements::releaseData(unsigned flags) {
  if ((flags & WRITE) != 0 && !lent_.empty()) Read(lent_.data());
}

void Elements::Read(const void* source) {
  data_.read(source, nullptr);
  tellErrorsOf(data_);
}

void Elements::Write(void* target) {
  data_.write(target, nullptr);
  tellErrorsOf(data_);
}

brook::stream handleTo(const brook::StreamData& data) {
  tellErrorsOf(data);
  return new Elements(data);
}

brook::StreamData dataOf(brook::StreamInterface* stream) {
  return stream != nullptr ? static_cast<Elements*>(stream)->data() : brook::StreamData(nullptr);
}

}  // namespace brcc::stanford

// What a brook::stream is a handle to.
#pragma once

#include <vector>

#include "brook/stanford/Streams.h"
#include "runtime/brook/streams/stream_impl.h"

namespace brcc::stanford {

class Elements final : public brook::Stream {
public:
  /// If the declaration of `data` failed, the stream has no dimensions and no fields.
  explicit Elements(const brook::StreamData& data);

  const brook::StreamData& data() const { return data_; }

  unsigned getDimension() const override { return rank_; }
  const unsigned* getExtents() const override { return extents_.data(); }
  unsigned getTotalSize() const override;
  unsigned getElementSize() const override { return rank_ != 0 ? type().hostSize : 0; }
  unsigned getFieldCount() const override { return rank_ != 0 ? type().fields.size() : 0; }
  brook::StreamType getIndexedFieldType(unsigned i) const override;
  void* getData(unsigned flags) override;
  void releaseData(unsigned flags) override;
  void Read(const void* source) override;
  void Write(void* target) override;

private:
  const runtime::ElementType& type() const { return data_.impl()->elements.type(); }

  brook::StreamData data_;
  unsigned rank_ = 0;
  brcc::Extent extents_{};  ///< Outermost first.
  std::vector<std::byte> lent_;
};

/// Tells of any error that `data` has.
brook::stream handleTo(const brook::StreamData& data);

/// For a null handle, a stream whose declaration failed.
brook::StreamData dataOf(brook::StreamInterface* stream);

}  // namespace brcc::stanford

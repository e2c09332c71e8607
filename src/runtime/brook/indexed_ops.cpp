// The host sorts out which elements meet, and the kernel does the arithmetic: a reduction's thread folds its block from
// left to right, so a short block is a sequence of plain calls.
#include <algorithm>
#include <bit>
#include <cmath>

#include "brook/Folder.h"
#include "runtime/brook/reductions/fold_plan.h"
#include "runtime/brook/streams/stream_impl.h"
#include "runtime/device/profile.h"

namespace brcc::runtime {
namespace {

/// Elements as the host lays them out.
class HostCopy {
public:
  HostCopy(std::size_t elementBytes, std::size_t count) : elementBytes_(elementBytes), bytes_(elementBytes * count) {}
  explicit HostCopy(StreamImpl& stream) : HostCopy(stream.region().type().hostSize, countOf(stream.region().shape)) {
    brook::StreamData(&stream).write(bytes_.data(), nullptr);
    stream.throwError();
  }

  std::size_t count() const { return bytes_.size() / elementBytes_; }
  std::span<const std::byte> operator[](std::size_t i) const { return {&bytes_[i * elementBytes_], elementBytes_}; }
  void set(std::size_t i, std::span<const std::byte> element) {
    std::ranges::copy(element, &bytes_[i * elementBytes_]);
  }
  void append(std::span<const std::byte> element) { bytes_.insert(bytes_.end(), element.begin(), element.end()); }
  HostCopy emptyLike() const { return {elementBytes_, 0}; }
  void copyTo(const brook::StreamData& stream) const { stream.read(bytes_.data(), nullptr); }

private:
  std::size_t elementBytes_;
  std::vector<std::byte> bytes_;
};

enum class Outside : std::uint8_t { Clamp, Drop };

/// The positions of the index stream that lead to one element, in order.
struct Visits {
  std::size_t element;
  std::span<const std::uint32_t> positions;
};

class Index {
public:
  Index(StreamImpl& index, const Region& indexed, Outside outside) {
    const Extent& shape = indexed.shape;
    const std::vector<Field>& fields = index.region().type().fields;
    if (fields.size() != 1) throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "the index is a stream of structs");
    const HostCopy indices(index);
    for (std::uint32_t i = 0; i < indices.count() && countOf(shape) != 0; ++i) {
      Extent position{};
      bool isInside = true;
      for (unsigned axis = 0; axis < std::min(indexed.rank, fields[0].width()); ++axis) {
        const double wanted = std::floor(fields[0].componentOf(indices[i].data(), axis));
        position[axis] = wanted > 0 ? static_cast<std::uint32_t>(std::min<double>(wanted, shape[axis] - 1)) : 0;
        isInside &= position[axis] == wanted;
      }
      elements_.push_back(linearIndex(position, shape));
      if (isInside || outside == Outside::Clamp) order_.push_back(i);
    }
    std::ranges::stable_sort(order_, {}, [this](std::uint32_t i) { return elements_[i]; });
  }

  std::size_t elementAt(std::size_t position) const { return elements_.at(position); }

  std::vector<Visits> visits() const {
    std::vector<Visits> all;
    for (auto first = order_.begin(), end = first; first != order_.end(); first = end) {
      end = std::find_if(first, order_.end(), [&](std::uint32_t i) { return elements_[i] != elements_[*first]; });
      all.push_back({elements_[*first], {first, end}});
    }
    return all;
  }

private:
  std::vector<std::uint32_t> elements_, order_;
};

HostCopy foldBlocks(const brook::Folder& op, const StreamImpl& model, const HostCopy& blocks, std::size_t blockCount) {
  const auto streamOf = [&](std::size_t length) {
    return makeStream(*model.device, model.region().type(), 1, {static_cast<std::uint32_t>(length), 1, 1, 1});
  };
  const brook::StreamData input = streamOf(blocks.count()), results = streamOf(blockCount);
  blocks.copyTo(input);
  input.impl()->isFoldedInOrder = true;
  op.fold(input.impl(), results.impl());
  return HostCopy(*results.impl());
}

void requireAlike(const StreamImpl& indexed, const StreamImpl& index, const StreamImpl& inOrder) {
  if (indexed.region().type() != inOrder.region().type())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "the source and the target have different types");
  if (countOf(index.region().shape) != countOf(inOrder.region().shape))
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER,
                  "the index has size {}, but its elements go with a stream of size {}", index.region().shapeText(),
                  inOrder.region().shapeText());
}

void gather(StreamImpl& target, StreamImpl& indexStream, StreamImpl& source, const brook::Folder& op) {
  requireAlike(source, indexStream, target);
  const Index index(indexStream, source.region(), Outside::Clamp);
  HostCopy values(source), gathered(source.region().type().hostSize, countOf(target.region().shape));
  for (std::vector<Visits> pending = index.visits(); !pending.empty();) {
    HostCopy pairs = values.emptyLike();
    for (const Visits& visits : pending) {
      pairs.append(values[visits.element]);
      pairs.append(values[visits.element]);
    }
    const HostCopy results = foldBlocks(op, source, pairs, pending.size());
    for (std::size_t k = 0; k < pending.size(); ++k) {
      auto& [element, positions] = pending[k];
      // A value that the kernel leaves alone is what every later visit finds too.
      const std::size_t served = std::ranges::equal(results[k], values[element]) ? positions.size() : 1;
      for (const std::uint32_t position : positions.first(served)) gathered.set(position, values[element]);
      positions = positions.subspan(served);
      values.set(element, results[k]);
    }
    std::erase_if(pending, [](const Visits& visits) { return visits.positions.empty(); });
  }
  values.copyTo(brook::StreamData(&source));
  gathered.copyTo(brook::StreamData(&target));
}

void scatter(StreamImpl& target, StreamImpl& indexStream, StreamImpl& source, const brook::Folder& op) {
  requireAlike(target, indexStream, source);
  const Index index(indexStream, target.region(), Outside::Drop);
  const HostCopy operands(source);
  HostCopy values(target);
  std::vector<Visits> all = index.visits();
  // The blocks of one call have one length. Powers of two keep the calls few.
  for (std::size_t length = std::bit_floor(longestSerialFold - 1); length != 0; length /= 2) {
    std::vector<Visits*> pending;
    pending.reserve(all.size());
    for (Visits& visits : all) pending.push_back(&visits);
    const auto isShort = [length](const Visits* visits) { return visits->positions.size() < length; };
    for (std::erase_if(pending, isShort); !pending.empty(); std::erase_if(pending, isShort)) {
      HostCopy blocks = values.emptyLike();
      for (Visits* visits : pending) {
        blocks.append(values[visits->element]);
        for (const std::uint32_t position : visits->positions.first(length)) blocks.append(operands[position]);
        visits->positions = visits->positions.subspan(length);
      }
      const HostCopy results = foldBlocks(op, target, blocks, pending.size());
      for (std::size_t k = 0; k < pending.size(); ++k) values.set(pending[k]->element, results[k]);
    }
  }
  values.copyTo(brook::StreamData(&target));
}

void foldGathered(StreamImpl& target, StreamImpl& indexStream, StreamImpl& source, const brook::Folder& op) {
  if (indexStream.region().shape != target.region().shape) {
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER,
                  "in Stanford's dialect it folds source[index[i]] into target[i], so the index must have the target's "
                  "size, {}, and not {}; for a histogram, use atomicAdd in a kernel",
                  target.region().shapeText(), indexStream.region().shapeText());
  }
  requireAlike(source, indexStream, target);
  const Index index(indexStream, source.region(), Outside::Clamp);
  const HostCopy values(target), operands(source);
  HostCopy pairs = values.emptyLike();
  for (std::size_t i = 0; i < values.count(); ++i) {
    pairs.append(values[i]);
    pairs.append(operands[index.elementAt(i)]);
  }
  if (values.count() != 0) foldBlocks(op, target, pairs, values.count()).copyTo(brook::StreamData(&target));
}

}  // namespace
}  // namespace brcc::runtime

namespace brook {
namespace {

void noteHostPath(std::string_view operation) {
  if (brcc::profile::isOn()) brcc::profile::recordSlowPath(operation, "the host sorts out which elements meet");
}

}  // namespace

void gatherAndFold(StreamImpl* target, StreamImpl* index, StreamImpl* source, const Folder& op) {
  noteHostPath("streamGatherOp");
  const auto gather = [&] { brcc::runtime::gather(*target, *index, *source, op); };
  if (!target->attempt(BR_ERROR_KERNEL, "streamGatherOp", gather)) target->passErrorsTo(*source, BR_ERROR_KERNEL);
}

void scatterAndFold(StreamImpl* target, StreamImpl* index, StreamImpl* source, const Folder& op) {
  noteHostPath("streamScatterOp");
  target->attempt(BR_ERROR_KERNEL, "streamScatterOp", [&] { brcc::runtime::scatter(*target, *index, *source, op); });
}

void foldGathered(StreamImpl* target, StreamImpl* index, StreamImpl* source, const Folder& op) {
  noteHostPath("streamScatterOp");
  const auto fold = [&] { brcc::runtime::foldGathered(*target, *index, *source, op); };
  target->attempt(BR_ERROR_KERNEL, "streamScatterOp", fold);
}

}  // namespace brook

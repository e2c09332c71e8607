// Positions in streams, and the texels and `g[]` indices that they stand for.
//
// A translated stream keeps element i = ((w * Z + z) * Y + y) * X + x at texel (i mod W, i div W).
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/lower/lower.h"

namespace brcc::emit {

using lower::Values;

class Addressing final : public lower::Environment {
public:
  using Usage = abi::Constant::Usage;

  Addressing(const Shader& shader, lower::VectorBuilder& builder) : shader_(shader), b_(builder) {}

  /// Works out the thread's position. The result says whether it is in the domain; `noValue` if it always is.
  ir::Value locateThread();
  /// From here on, stores to `g[]` happen only where the condition holds.
  void guardStores(ir::Value condition) { guard_ = condition; }

  Values constant(Usage usage, const sema::Variable* parameter, unsigned words, unsigned leaf = 0);
  /// The words of a stream input's element at this thread.
  Values readStream(const sema::Variable& parameter);
  /// The words of an element at a position that is inside the stream.
  Values readElement(const sema::Variable& parameter, const Values& position);

  Values position() override { return position_; }
  Values positionIn(const sema::Variable& stream) override;
  Values load(const lower::StreamAccess& access) override;
  void store(const lower::StreamAccess& access, const Values& words) override;
  unsigned constantBufferOf(const sema::Variable& array) override;

private:
  bool isTranslated() const { return shader_.technique.isTranslated; }
  ir::Value locatePixel();
  ir::Value locateInGrid();
  Values domainSize(unsigned rank);
  Values decode(ir::Value index, const Values& shape);
  ir::Value encode(const Values& position, const Values& shape);
  Values texelOf(const sema::Variable& parameter, const Values& position);
  Values readTexel(const sema::Variable& parameter, const Values& texel);
  /// Nothing if the scatter belongs to another pass.
  std::optional<ir::Value> globalIndex(const lower::StreamAccess& access);

  const Shader& shader_;
  lower::VectorBuilder& b_;
  Values position_;
  ir::Value guard_ = ir::noValue;
};

}  // namespace brcc::emit

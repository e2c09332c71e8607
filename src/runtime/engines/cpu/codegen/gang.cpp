#include "runtime/engines/cpu/codegen/gang.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "core/support/assert.h"
#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {

using llvm::Value;

Gang::Gang(llvm::Function& function, const Target& target, unsigned parts)
    : IRBuilder(function.getContext(), llvm::ConstantFolder(),
                llvm::IRBuilderCallbackInserter([this](llvm::Instruction*) { ++instructions_; })),
      function(function),
      target(target),
      parts(parts) {
  BRCC_ASSERT(std::has_single_bit(parts));
  SetInsertPoint(newBlock());
}

llvm::Type* Gang::scalarType(ir::Type type) {
  switch (type) {
    case ir::Type::Bool: return getInt1Ty();
    case ir::Type::F32: return getFloatTy();
    case ir::Type::F64: return getDoubleTy();
    case ir::Type::I64: return getInt64Ty();
    case ir::Type::I32:
    case ir::Type::Void: break;
  }
  return getInt32Ty();
}

llvm::Type* Gang::vectorType(ir::Type type) {
  return vectorOf(scalarType(type == ir::Type::Bool && !target.isAvx512 ? ir::Type::I32 : type));
}

Value* Gang::constant(const ir::Inst& constant) {
  llvm::Type* type = scalarType(constant.type);
  return CreateBitCast(getIntN(type->getScalarSizeInBits(), constant.imm), type);
}

Value* Gang::zeros() {
  llvm::Type* element = llvm::ArrayType::get(getInt32Ty(), 4);
  auto* zeros = llvm::cast<llvm::GlobalVariable>(function.getParent()->getOrInsertGlobal("zeros", element));
  zeros->setInitializer(llvm::Constant::getNullValue(element));
  zeros->setConstant(true);
  zeros->setLinkage(llvm::GlobalValue::PrivateLinkage);
  return zeros;
}

Value* Gang::widen(Value* channels, device::Channel channel) {
  return CreateIntCast(channels, channels->getType()->getWithNewBitWidth(32),
                       channel == device::Channel::Int8 || channel == device::Channel::Int16);
}

void Gang::prefetch(Value* address, Cache cache) {
  CreateIntrinsic(llvm::Intrinsic::prefetch, {getPtrTy()},
                  {address, getInt32(0), getInt32(static_cast<unsigned>(cache)), getInt32(1)});
}

Value* Gang::toFlags(Value* condition) {
  if (condition->getType()->isIntOrIntVectorTy(1)) return condition;
  return CreateICmpSLT(condition, llvm::Constant::getNullValue(condition->getType()));
}

Value* Gang::toCondition(Value* flags) {
  return flags->getType()->isVectorTy() ? CreateSExt(flags, vectorType(ir::Type::Bool)) : flags;
}

Parts Gang::splat(Value* scalar) {
  if (scalar->getType()->isIntegerTy(1)) scalar = CreateSExt(scalar, vectorType(ir::Type::Bool)->getScalarType());
  return Parts(parts, CreateVectorSplat(target.lanes, scalar));
}

Parts Gang::sequence(Value* base, std::int32_t stride) {
  Value* bases = CreateVectorSplat(target.lanes, base);
  return each([&](unsigned part) {
    llvm::SmallVector<std::uint32_t, 16> offsets;
    for (unsigned lane = 0; lane < target.lanes; ++lane) offsets.push_back((part * target.lanes + lane) * stride);
    return CreateAdd(bases, llvm::ConstantDataVector::get(Context, offsets));
  });
}

Value* Gang::bitsOfPart(Value* condition) { return CreateBitCast(toFlags(condition), getIntNTy(target.lanes)); }

Value* Gang::any(const Parts& condition) { return CreateIsNotNull(bitsOfPart(CreateOr(condition))); }

Value* Gang::all(const Parts& condition) { return CreateIsNull(CreateNot(bitsOfPart(CreateAnd(condition)))); }

Value* Gang::bitsOf(llvm::ArrayRef<Value*> condition) {
  Value* bits = getInt64(0);
  for (std::size_t i = 0; i < condition.size(); ++i)
    bits = CreateOr(CreateShl(CreateZExt(bitsOfPart(condition[i]), getInt64Ty()), i * target.lanes), bits);
  return bits;
}

/// Lane i of the result is lane `sourceOf(i)` of the vectors laid end to end.
Value* Gang::pick(llvm::ArrayRef<Value*> vectors, llvm::function_ref<unsigned(unsigned)> sourceOf) {
  const unsigned lanes = target.lanes;
  Value* result = llvm::PoisonValue::get(vectors[0]->getType());
  for (unsigned i = 0; i < vectors.size(); ++i) {
    llvm::SmallVector<int, 16> mask;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const unsigned source = sourceOf(lane);
      mask.push_back(source / lanes == i ? lanes + source % lanes : source / lanes < i ? lane : llvm::PoisonMaskElem);
    }
    result = CreateShuffleVector(result, vectors[i], mask);
  }
  return result;
}

/// As `pick`, in each segment by itself, as if the vectors were as long as that.
Value* Gang::pickInSegments(llvm::ArrayRef<Value*> vectors, llvm::function_ref<unsigned(unsigned)> sourceOf) {
  const unsigned length = target.segmentLanes();
  return pick(vectors, [&](unsigned lane) {
    const unsigned source = sourceOf(lane % length);
    return source / length * target.lanes + lane / length * length + source % length;
  });
}

// An even count is halved first, since those shuffles serve several offsets.
Value* Gang::everyNthInSegments(llvm::ArrayRef<Value*> vectors, unsigned offset) {
  const unsigned count = vectors.size();
  if (count == 1) return vectors[0];
  if (count == 2 || count % 2 != 0)
    return pickInSegments(vectors, [&](unsigned lane) { return lane * count + offset; });
  Parts halves;
  for (unsigned i = 0; i < count; i += 2) halves.push_back(everyNthInSegments(vectors.slice(i, 2), offset % 2));
  return everyNthInSegments(halves, offset / 2);
}

Parts Gang::interleaveInSegments(llvm::ArrayRef<Value*> vectors) {
  const unsigned count = vectors.size(), length = target.segmentLanes();
  Parts result;
  if (count == 4) {
    const Parts even = interleaveInSegments({vectors[0], vectors[2]});
    const Parts odd = interleaveInSegments({vectors[1], vectors[3]});
    for (unsigned half = 0; half < 2; ++half) result.append(interleaveInSegments({even[half], odd[half]}));
    return result;
  }
  for (unsigned i = 0; i < count; ++i) {
    result.push_back(pickInSegments(vectors, [&](unsigned lane) {
      const unsigned position = i * length + lane;
      return position % count * length + position / count;
    }));
  }
  return result;
}

/// LLVM would merge the shuffle that made it with the next, and then cross the segments in each.
Value* Gang::opaque(Value* words) {
  llvm::Type* reals = vectorType(ir::Type::F32);
  return CreateBitCast(CreateArithmeticFence(CreateBitCast(words, reals), reals), words->getType());
}

Value* Gang::loadEveryNth(Value* start, device::Channel channel, llvm::Align align, unsigned count, unsigned offset) {
  // Narrow channels are picked while many fit in a register.
  if (count == 1 || channel != device::Channel::Word) {
    llvm::Type* all =
        llvm::FixedVectorType::get(getIntNTy(8 * device::Format{channel}.channelBytes()), count * target.lanes);
    Value* channels = CreateAlignedLoad(all, start, align);
    return widen(
        count == 1 ? channels : CreateShuffleVector(channels, llvm::createStrideMask(offset, count, target.lanes)),
        channel);
  }
  llvm::Type* segment = llvm::FixedVectorType::get(getInt32Ty(), target.segmentLanes());
  Parts vectors;
  for (unsigned i = 0; i < count; ++i) {
    Parts segments;
    for (unsigned k = 0; k < target.lanes / target.segmentLanes(); ++k)
      segments.push_back(CreateAlignedLoad(segment, CreateConstGEP1_64(segment, start, k * count + i), align));
    vectors.push_back(segments.size() == 1 ? segments[0] : opaque(llvm::concatenateVectors(*this, segments)));
  }
  return everyNthInSegments(vectors, offset);
}

Value* Gang::loadEveryNthWide(Value* start, llvm::Align align, unsigned count, unsigned offset) {
  Value* all = CreateAlignedLoad(llvm::FixedVectorType::get(getInt64Ty(), count * target.lanes), start, align);
  return CreateShuffleVector(all, llvm::createStrideMask(offset, count, target.lanes));
}

// Each 128 bits of a vector come straight from memory, so only blocks of 4 by 4 are left to transpose.
Parts Gang::loadTransposed(llvm::function_ref<Value*(unsigned)> addressOf, llvm::Align align, unsigned count) {
  constexpr unsigned side = 4;
  Parts rows;
  for (unsigned row = 0; row < side; ++row) {
    Parts blocks;
    for (unsigned lane = row; lane < target.lanes; lane += side) {
      Value* words = CreateAlignedLoad(llvm::FixedVectorType::get(getFloatTy(), count), addressOf(lane), align);
      blocks.push_back(CreateShuffleVector(words, llvm::createSequentialMask(0, count, side - count)));
    }
    rows.push_back(opaque(CreateBitCast(blocks.size() == 1 ? blocks[0] : llvm::concatenateVectors(*this, blocks),
                                        vectorType(ir::Type::I32))));
  }
  const auto zip = [&](Value* a, Value* b, unsigned half) {
    return pick({a, b}, [&](unsigned lane) {
      return lane % 2 * target.lanes + lane / side * side + 2 * half + lane % side / 2;
    });
  };
  Parts columns;
  for (unsigned word = 0; word < count; ++word)
    columns.push_back(zip(zip(rows[0], rows[2], word / 2), zip(rows[1], rows[3], word / 2), word % 2));
  return columns;
}

Parts Gang::interleave(llvm::ArrayRef<Value*> vectors) {
  const unsigned count = vectors.size(), length = target.segmentLanes();
  const unsigned bits = vectors[0]->getType()->getScalarSizeInBits();
  if (count == 1 && bits <= 32) return {vectors[0]};
  Parts result;
  if (bits != 32) {
    Value* all = count == 1 ? vectors[0]
                            : CreateShuffleVector(llvm::concatenateVectors(*this, vectors),
                                                  llvm::createInterleaveMask(target.lanes, count));
    const unsigned resultCount = bits == 64 ? 2 * count : count;
    if (bits == 64) all = CreateBitCast(all, llvm::FixedVectorType::get(getInt32Ty(), resultCount * target.lanes));
    for (unsigned i = 0; i < resultCount; ++i)
      result.push_back(CreateShuffleVector(all, llvm::createSequentialMask(i * target.lanes, target.lanes, 0)));
    return result;
  }
  Parts inSegments = interleaveInSegments(vectors);
  if (length == target.lanes) return inSegments;
  for (Value*& vector : inSegments) vector = opaque(vector);
  for (unsigned i = 0; i < count; ++i) {
    result.push_back(pick(inSegments, [&](unsigned lane) {
      const unsigned segment = (i * target.lanes + lane) / length;
      return segment % count * target.lanes + segment / count * length + lane % length;
    }));
  }
  return result;
}

Value* Gang::callPure(llvm::StringRef name, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<llvm::Type*, 4> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::FunctionType* type = llvm::FunctionType::get(types[0], types, false);
  llvm::CallInst* call = CreateCall(function.getParent()->getOrInsertFunction(name, type), arguments);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

void Gang::continueIf(Value* condition, llvm::BasicBlock* otherwise, bool isLikely) {
  llvm::BasicBlock* next = newBlock();
  CreateCondBr(condition, next, otherwise,
               isLikely ? llvm::MDBuilder(Context).createBranchWeights(1 << 20, 1) : nullptr);
  SetInsertPoint(next);
}

void Gang::jumpTo(llvm::BasicBlock* block) {
  if (GetInsertBlock()->getTerminator() == nullptr) CreateBr(block);
}

void Gang::flowInto(llvm::BasicBlock* block) {
  jumpTo(block);
  SetInsertPoint(block);
}

Parts Gang::fastOrSlow(Value* isFast, llvm::function_ref<Parts()> fast, llvm::function_ref<Parts()> slow) {
  if (llvm::isa<llvm::ConstantInt>(isFast)) return isFast == getTrue() ? fast() : slow();
  llvm::BasicBlock* slowPath = newBlock();
  llvm::BasicBlock* join = newBlock();
  continueIf(isFast, slowPath, true);
  std::array<Parts, 2> results;
  std::array<llvm::BasicBlock*, 2> ends{};
  for (unsigned side = 0; side < 2; ++side) {
    results[side] = side == 0 ? fast() : slow();
    ends[side] = GetInsertBlock();
    CreateBr(join);
    SetInsertPoint(side == 0 ? slowPath : join);
  }
  Parts merged;
  for (unsigned i = 0; i < results[0].size(); ++i) {
    llvm::PHINode* phi = CreatePHI(results[0][i]->getType(), 2);
    for (unsigned side = 0; side < 2; ++side) phi->addIncoming(results[side][i], ends[side]);
    merged.push_back(phi);
  }
  return merged;
}

llvm::AllocaInst* Gang::stackSlot(llvm::Type* type) {
  llvm::IRBuilder<> atEntry(&function.getEntryBlock(), function.getEntryBlock().begin());
  return atEntry.Insert(new llvm::AllocaInst(
      type, 0, nullptr, llvm::Align(type->isSingleValueType() && !type->isVectorTy() ? 8 : vectorAlignment)));
}

llvm::AllocaInst* Gang::stackSlot(llvm::Constant* initial) {
  llvm::AllocaInst* slot = stackSlot(initial->getType());
  llvm::IRBuilder<>(function.getEntryBlock().getTerminator()).CreateAlignedStore(initial, slot, slot->getAlign());
  return slot;
}

}  // namespace brcc::cpu

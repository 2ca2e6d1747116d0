#pragma once

// The word at which an instruction has an operand, from the SPIR-V specification. Word 0 is the
// opcode, and a result type and a result id come next, if there are any.

#include <cstdint>

namespace shaderprobe {

// Declarations and annotations.
inline constexpr uint32_t kCapabilityOperand = 1, kEntryModel = 1, kEntryFunction = 2,
                          kModeFunction = 1, kModeKind = 2, kMemoryModelKind = 2, kNameTarget = 1,
                          kNameMember = 2, kDecorationTarget = 1, kDecorationKind = 2,
                          kDecorationValue = 3, kMemberDecorationMember = 2,
                          kMemberDecorationKind = 3, kMemberDecorationValue = 4,
                          kSourceLanguage = 1, kSourceVersion = 2, kSourceFile = 3, kLineFile = 1,
                          kLineNumber = 2;

// Types. An element is also a vector's component, a matrix's column or a sampled image's image.
inline constexpr uint32_t kScalarBits = 2, kIntSignedness = 3, kElementType = 2, kElementCount = 3,
                          kPointerStorage = 2, kPointeeType = 3, kImageDim = 3, kImageArrayed = 5,
                          kImageSampled = 7;

// Constants and arithmetic.
inline constexpr uint32_t kConstantValue = 3, kSpecConstantOp = 3, kFirstOperand = 3,
                          kSecondOperand = 4;

// Memory.
inline constexpr uint32_t kVariableStorage = 3, kLoadPointer = 3, kStorePointer = 1,
                          kStoreValue = 2, kCopySource = 2, kChainBase = 3, kChainFirstIndex = 4,
                          kUntypedBaseType = 3, kUntypedBase = 4, kAtomicValue = 6,
                          kAtomicStoreValue = 4;

// Images.
inline constexpr uint32_t kReadImage = 3, kReadCoordinate = 4, kWriteImage = 1,
                          kWriteCoordinate = 2, kWriteTexel = 3;

// Control flow.
inline constexpr uint32_t kMergeBlock = 1, kContinueBlock = 2, kBranchTarget = 1,
                          kBranchCondition = 1, kTrueTarget = 2, kFalseTarget = 3,
                          kSwitchDefault = 2, kCallee = 3, kCallFirstArgument = 4,
                          kReturnedValue = 1;

// OpExtInst.
inline constexpr uint32_t kExtSet = 3, kExtNumber = 4, kExtFirstArgument = 5,
                          kExtSecondArgument = 6;

// NonSemantic.Shader.DebugInfo.100.
inline constexpr uint32_t kDebugName = 5, kDebugSourceFile = 5, kDebugSourceText = 6,
                          kDebugUnitLanguage = 8, kDebugGlobalVariable = 12, kDebugLineSource = 5,
                          kDebugLineStart = 6, kDebugScope = 5, kDebugScopeInlinedAt = 6,
                          kDebugDefinedFunction = 5, kDebugFunctionSource = 7,
                          kDebugFunctionLine = 8, kDebugBlockParent = 8,
                          kDebugDiscriminatorParent = 7, kDebugInlinedScope = 6,
                          kDebugInlinedNext = 7, kDebugLocalVariable = 5, kDebugValue = 6,
                          kDebugExpression = 7, kDebugVariableType = 6, kDebugVariableParent = 10,
                          kDebugAliasedType = 6, kDebugBaseType = 5, kDebugEncoding = 7,
                          kDebugMemberType = 6, kDebugCount = 6;

}  // namespace shaderprobe

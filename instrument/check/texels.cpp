#include "instrument/check/texels.h"

#include "instrument/passes/operation_names.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// A mip that the image lacks has no texels.
void shrink_to_mip(Runtime& runtime, Code& code, Id image, Id lod, std::span<Id> sides) {
  constexpr uint32_t kMostMips = 32;
  const Uint mip = runtime.values.index(code, lod);
  const Uint mips = runtime.options.counts_mips ? code.uint(Op::OpImageQueryLevels, {image})
                                                : code.number(kMostMips);
  for (Id& side : sides) {
    const Uint halved = Uint{&code, side} >> (mip & (kMostMips - 1));
    side = code.select(mip < mips, code.select(halved.is(0U), 1U, halved), 0U).id;
  }
}

}  // namespace

void check_texel(Runtime& runtime, FaultReporter& reporter, uint32_t position) {
  const Module& module = runtime.module;
  const Instruction& in = module[position];
  const bool is_write = in.op() == Op::OpImageWrite;
  if (!is_write && in.op() != Op::OpImageFetch && in.op() != Op::OpImageRead) return;
  const Id image = in[is_write ? kWriteImage : kReadImage],
           coordinate = in[is_write ? kWriteCoordinate : kReadCoordinate];
  const Instruction& type = module.definition(module.type_of(image));
  const auto dimension = static_cast<spv::Dim>(type[kImageDim]);
  if (type.op() != Op::OpTypeImage || dimension > spv::Dim::Buffer ||
      runtime.values.words(module.type_of(coordinate)) - 1 >= 4)
    return;

  // The operands behind the mask are in the order of its bits, and no access here has a bias.
  const uint32_t mask_at = is_write ? kWriteTexel + 1 : kReadCoordinate + 1;
  const auto has = [&](spv::ImageOperandsMask bit) { return (in[mask_at] & word(bit)) != 0; };
  const Id lod = has(spv::ImageOperandsMask::Lod) ? in[mask_at + 1] : 0;
  const Id offset = has(spv::ImageOperandsMask::ConstOffset) || has(spv::ImageOperandsMask::Offset)
                        ? in[mask_at + (lod != 0 ? 2 : 1)]
                        : 0;
  constexpr uint32_t kImageMultisampled = 6;
  const bool has_mips =
      dimension <= spv::Dim::Cube && type[kImageMultisampled] == 0 && type[kImageSampled] == 1;
  if (lod != 0 && !has_mips) return;

  spirv::Editor& editor = runtime.editor;
  editor.require(spv::Capability::ImageQuery);
  const bool is_line = dimension == spv::Dim::Dim1D || dimension == spv::Dim::Buffer;
  const uint32_t axes = (is_line                        ? 1
                         : dimension == spv::Dim::Dim3D ? 3
                                                        : 2) +
                        (type[kImageArrayed] != 0 ? 1 : 0);
  // Only the shader's own vectors can be shown.
  const Id place_type = module.type_of(coordinate);
  const bool shows_size =
      runtime.values.words(place_type) == axes &&
      runtime.values
              .types()[runtime.values.type(axes == 1 ? place_type
                                                     : module.definition(place_type)[kElementType])]
              .bits == 32;
  const Id size_type = shows_size  ? place_type
                       : axes == 1 ? editor.uint_type()
                                   : editor.vector_type(editor.uint_type(), axes);
  Code code(editor, is_write ? position : position + 1);
  // Lavapipe gives all lanes the size of one lane's mip, so the first mip's is halved here.
  Id size = has_mips ? code.value(Op::OpImageQuerySizeLod, size_type, {image, editor.constant(0)})
                     : code.value(Op::OpImageQuerySize, size_type, {image});
  spirv::Words sizes, places, shifts;
  if (shows_size) runtime.values.flatten(code, size, size_type, sizes);
  for (uint32_t axis = 0; !shows_size && axis < axes; ++axis)
    sizes.push_back(axes == 1 ? size : code.uint(Op::OpCompositeExtract, {size, axis}).id);
  // A null descriptor has no size, and every access to it is defined.
  const Bool is_bound = Uint{&code, sizes[0]}.is_not(0U);
  if (lod != 0 && module.constant(lod) != 0) {
    shrink_to_mip(runtime, code, image, lod,
                  std::span(sizes).first(axes - (type[kImageArrayed] != 0 ? 1 : 0)));
    const Id own_type =
        axes == 1 ? editor.uint_type() : editor.vector_type(editor.uint_type(), axes);
    size = axes == 1 ? sizes[0] : code.value(Op::OpCompositeConstruct, own_type, sizes);
    if (own_type != size_type) size = code.value(Op::OpBitcast, size_type, {size});
  }
  runtime.values.flatten(code, coordinate, module.type_of(coordinate), places);
  if (runtime.values.words(module.type_of(offset)) != 0)
    runtime.values.flatten(code, offset, module.type_of(offset), shifts);
  Bool is_outside = code.truth(false);
  // A cube's third coordinate counts faces.
  for (size_t axis = 0;
       axis < std::min<size_t>(places.size(), dimension == spv::Dim::Cube ? 2 : axes); ++axis) {
    const Uint place{&code, places[axis]};
    is_outside = is_outside | !((axis < shifts.size() ? place + Uint{&code, shifts[axis]} : place) <
                                Uint{&code, sizes[axis]});
  }
  is_outside = is_outside & is_bound;
  const std::vector<FaultReporter::Operand> operands = {{"coordinate", coordinate, place_type},
                                                        {"size", size, shows_size ? size_type : 0}};
  FaultSite site{.fault = Fault::OutOfBounds,
                 .operation = is_write ? "imageStore" : built_in_function(module, in),
                 .rule = FaultRule::Texel};
  if (!is_write)
    return reporter.report_value(position, reporter.add(position, site, operands), is_outside,
                                 operands);

  // A dispatch is rounded up to whole workgroups, and programs count on such stores being dropped.
  const KeyOf<Uint> key = runtime.key(code);
  Bool overhangs = code.truth(false);
  for (size_t axis = 0;
       runtime.entries[0].point.stage == Stage::Compute && axis < std::min(axes, 2U); ++axis)
    overhangs = overhangs | !(key.words()[axis] < Uint{&code, sizes[axis]});
  for (const bool is_harmless : {false, true}) {
    site.is_harmless = is_harmless;
    const uint32_t number = reporter.add(position, site, operands);
    reporter.report(number,
                    code.select(is_outside & (is_harmless ? overhangs : !overhangs), number, 0U),
                    operands);
  }
  reporter.note_dropped_store(position, is_outside);
}

}  // namespace shaderprobe

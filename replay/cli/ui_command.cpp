#include "replay/cli/ui_command.h"

#include "replay/cli/option_kit.h"

namespace shaderprobe::cli {
namespace {

void declare(OptionKit& kit, UiCommand& to) {
  kit.path("capture", "A RenderDoc capture, or saved results", kit.common.capture);
  kit.add_worker_options();
  kit.number("--event", "A draw or dispatch. Without it, the panel opens on the final image",
             to.event);
  kit.add_selection(to.selection);
  kit.choice<Metric>("--metric", kMetricNames, "Lay this heatmap over the picture", to.metric);
  kit.text("--var", "NAME", "Show this variable across the picture", to.variable)
      ->excludes("--metric");
  kit.texts("--show", "VIEW", "Bring a view to the front, such as why; may repeat", to.views);
  kit.choice<size_t>("--layout", kLayoutNames, "The task to arrange the views for (pixel)",
                     to.layout);
  kit.path("--compare", "A capture from before, to show beside this one", to.compared);
  kit.choice<size_t>("--theme", kThemeNames, "The colours (as last time)", to.theme);
  kit.value("--size", "WxH", "The window's size (as last time)", [&to](const std::string& given) {
    const std::vector<uint32_t> size = parse_numbers("--size", given, 2, 2, "WxH", "x,");
    if (std::ranges::min(size) < 200 || std::ranges::max(size) > 8192)
      throw InputError("--size takes sizes from 200 to 8192");
    to.size = {size[0], size[1]};
  });
  kit.path("--screenshot", "Wait for the results, save the window as a PNG and exit",
           to.screenshot);
  kit.flag("--hosted", "", to.hosted)->group("");
  kit.then([&to, &common = kit.common] {
    if (to.selection.narrows() && !to.event &&
        (!to.selection.is_one_pixel() || to.metric || !to.variable.empty()))
      throw InputError("a selection needs --event, unless it is one --pixel of the final image");
    if ((to.selection.narrows() || !to.compared.empty()) && !to.event && common.capture.empty())
      throw InputError("--pixel and --compare need a capture");
    if (to.event && common.capture.empty()) throw InputError("--event needs a capture");
  });
}

}  // namespace

CommandType ui_command(int (*run)(Context&, const UiCommand&)) {
  return {.name = "ui",
          .help = "Open the panel: the frame, its picture, traces and timings",
          .serving = Serving::Never,
          .declare = [run](OptionKit& kit) -> Runner {
            const auto options = std::make_shared<UiCommand>();
            declare(kit, *options);
            return [run, options](Context& context) { return run(context, *options); };
          }};
}

}  // namespace shaderprobe::cli

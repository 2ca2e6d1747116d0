#pragma once

#include <QImage>

#include "replay/history/history.h"
#include "replay/history/why.h"

namespace shaderprobe::ui {

/// The answer of `why`. Unlike a Why, it refers to nothing in the session.
struct Chain {
  /// A read that a step's value depends on.
  struct Read {
    std::string name, kind, value;
    double weight = 0;
    LineName line;
    /// As in `Radiance at 3,4`.
    std::string place;
    std::optional<Texel> texel;
    std::optional<uint32_t> written_by;
  };

  struct Step {
    uint32_t event = 0;
    std::string kind, shader, value, place;
    std::optional<Texel> texel;
    /// As in `A NaN begins in pow of {-1, 2}`, and the draws that are blended with it.
    std::vector<std::string> remarks;
    std::vector<Read> reads;
    /// The lines of its slice, by their file's name.
    std::map<std::string, std::set<uint32_t>> lines;
    /// Where a NaN begins, or else the line of the read that weighs most.
    LineName first_line;
    // Saved results do not have these.
    std::optional<Selection> selection;
    QImage thumbnail;
  };

  /// Reads what why_to_json wrote. Throws nlohmann's exceptions.
  explicit Chain(const Json& json);

  Provenance info;
  std::string json_text;
  /// From the cause to the pixel.
  std::vector<Step> steps;
};

Chain chain_for(Session& session, const WhyRequest& request);

/// The answer of `history`, in words.
struct Writes {
  struct Write {
    uint32_t event = 0;
    std::string kind, after, account;
    bool is_rejected = false;
  };

  Provenance info;
  Texel texel;
  std::string title;
  std::vector<Write> writes;
};

Writes writes_for(Session& session, const HistoryRequest& request);

/// Names the image of a texel, as it is after the event.
ImageChoice choice_of(const Subimage& image, std::optional<uint32_t> event);

}  // namespace shaderprobe::ui

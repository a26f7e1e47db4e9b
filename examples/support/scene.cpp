#include "support/scene.hpp"

#include <algorithm>
#include <cmath>

namespace support {
namespace {

std::vector<listed_scene>& the_list() {
  static std::vector<listed_scene> list;
  return list;
}

}  // namespace

float ramp(float time, float start, float end) {
  const float share = std::clamp((time - start) / (end - start), 0.0F, 1.0F);
  return share * share * (3 - 2 * share);
}

const std::vector<listed_scene>& listed_scenes() {
  return the_list();
}

void list_scene(listed_scene entry) {
  const auto later = std::ranges::find_if(
      the_list(), [&](const listed_scene& each) { return each.about.order > entry.about.order; });
  the_list().insert(later, std::move(entry));
}

film record(scene& subject, const billing& about) {
  film movie{.title = about.title,
             .seconds_per_frame = tick * static_cast<float>(about.ticks_per_frame)};
  for (long ticks = 0; ticks < std::lround(about.seconds / tick); ++ticks) {
    if (ticks % about.ticks_per_frame == 0) {
      canvas out(about.size);
      subject.draw(out);
      movie.add(std::move(out).finish());
    }
    subject.step();
  }
  return movie;
}

}  // namespace support

// Turns a PNG into a textured jelly, drops it, tears it in two, and writes an animation.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <optional>

#define STBI_ONLY_PNG
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

#include "support/stage.hpp"

using namespace support;

namespace {

constexpr std::string_view usage = R"(usage: sprite IMAGE.png --out FILE.svg [options]
  --spacing PIXELS   between cells; by default there are about 120 cells
  --softness NUMBER  0 is rigid, 20 (the default) firm jelly, 60 very soft
)";

constexpr float sprite_size = 3;          ///< Metres along the longer side of what is opaque.
constexpr std::size_t most_cells = 5000;  ///< More would make an SVG too large to play.

struct options {
  std::string image;
  std::string out;
  std::optional<float> spacing;
  float softness = 20;
};

float number(const std::string& option, const std::string& text) {
  char* end = nullptr;
  const float value = std::strtof(text.c_str(), &end);
  if (text.empty() || *end != 0)
    throw std::invalid_argument(option + " needs a number, not " + text);
  return value;
}

options parse(const std::vector<std::string>& words) {
  options chosen;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::invalid_argument(word + " needs a value");
      return words[i];
    };
    if (word == "--out")
      chosen.out = value();
    else if (word == "--spacing")
      chosen.spacing = number(word, value());
    else if (word == "--softness")
      chosen.softness = number(word, value());
    else if (chosen.image.empty() && !word.starts_with('-'))
      chosen.image = word;
    else
      throw std::invalid_argument("unexpected argument " + word);
  }
  if (chosen.image.empty()) throw std::invalid_argument("no image was named");
  if (chosen.out.empty()) throw std::invalid_argument("--out is missing");
  return chosen;
}

struct picture {
  std::vector<unsigned char> file;
  std::unique_ptr<stbi_uc, void (*)(void*)> rgba{nullptr, stbi_image_free};
  jounce::mask_region2 mask;
  float area = 0;  ///< Of what is opaque, in square metres.
  vec2 middle;     ///< Of the box round it.
};

/// Sets the threshold, and a scale that does not depend on the image's size or margins.
void measure(picture& image) {
  jounce::mask_region2& mask = image.mask;
  const auto alpha = [&](int x, int y) {
    return mask.alpha[(std::ptrdiff_t{y} * mask.width + x) * 4];
  };
  int strongest = 0;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) strongest = std::max<int>(strongest, alpha(x, y));
  }
  if (strongest == 0) throw std::runtime_error("the image is fully transparent");
  mask.threshold = (strongest + 1) / 2;

  jounce::vec<2, int> lower{mask.width, mask.height};
  jounce::vec<2, int> upper;
  long count = 0;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (alpha(x, mask.height - 1 - y) < mask.threshold) continue;
      lower = {std::min(lower.x, x), std::min(lower.y, y)};
      upper = {std::max(upper.x, x + 1), std::max(upper.y, y + 1)};
      ++count;
    }
  }
  mask.pixel_size =
      sprite_size / static_cast<float>(std::max(upper.x - lower.x, upper.y - lower.y));
  image.area = static_cast<float>(count) * mask.pixel_size * mask.pixel_size;
  image.middle = jounce::vec_cast<float>(lower + upper) * (mask.pixel_size / 2);
}

picture load(const std::string& name) {
  std::error_code failure;
  const auto bytes = std::filesystem::file_size(name, failure);
  if (failure) throw std::runtime_error(failure.message());
  if (bytes == 0) throw std::runtime_error("the file is empty");
  std::ifstream in(name, std::ios::binary);
  if (!in) throw std::runtime_error("the file cannot be opened");

  picture image;
  image.file.assign(std::istreambuf_iterator<char>(in), {});
  image.rgba.reset(stbi_load_from_memory(image.file.data(), static_cast<int>(image.file.size()),
                                         &image.mask.width, &image.mask.height, nullptr, 4));
  if (!image.rgba)
    throw std::runtime_error(std::string("not a readable PNG: ") + stbi_failure_reason());
  image.mask.alpha = image.rgba.get() + 3;
  image.mask.pixel_stride = 4;
  measure(image);
  return image;
}

/// For about 120 cells, or as many more as it takes to reach into most of a thin shape.
float default_spacing(const picture& image) {
  float wanted = 120;
  const auto spacing = [&] { return std::sqrt(image.area / (wanted * 0.866F)); };
  for (; wanted * 1.5F < most_cells; wanted *= 1.5F) {
    const auto trial = jounce::make_lattice(image.mask, {.spacing = spacing()});
    if (static_cast<float>(trial->cells().size()) > 0.8F * wanted) break;
  }
  return spacing();
}

class sprite : public stage2 {
 public:
  sprite(const picture& image, const options& chosen)
      : material_{.softness = chosen.softness, .bias = 0.4F} {
    const float spacing =
        chosen.spacing ? *chosen.spacing * image.mask.pixel_size : default_spacing(image);
    if (spacing > 0 && image.area / (spacing * spacing * 0.866F) > most_cells)
      throw std::runtime_error("that spacing gives over " + std::to_string(most_cells) +
                               " cells: raise --spacing");
    add_floor();
    const auto tilt = jounce::rotation2::by(0.3F);
    jelly_ = &add_soft(image.mask, {.spacing = spacing, .density = 2}, material_,
                       {.position = vec2{0, 3.4F} - tilt * image.middle, .rotation = tilt}, clear);
  }

  void act() override {
    if (at(2)) take_hold();
    const float lifted = ramp(time(), 2, 3);
    for (hand& each : hands_) {
      if (!world[each.grip]) continue;
      const float reach = std::max(0.0F, time() - 3) * 1.6F + half_length_;
      each.at = each.from + (vec2{each.side * reach, 2.8F} - each.from) * lifted;
      must(world[each.grip].set_target(each.at));
    }
    const bool held = !hands_.empty() && world[hands_[0].grip];
    if (held && time() > 3.3F && (is_torn() || at(5))) {
      for (const hand& each : hands_) must(world.remove(each.grip));
    }
    broken_ += world.events().broken.size();
  }

  void draw(canvas& out) override {
    const jounce::skin<2, float>& skin = jelly_->skin;
    must(world.update_skin(jelly_->body, jelly_->skin));
    out.look_at({0, 2.4F}, 11);
    for (std::size_t i = 0; i < skin.indices().size(); i += 3) {
      const auto corners = [&](std::span<const vec2> of) {
        return std::array{of[skin.indices()[i]], of[skin.indices()[i + 1]],
                          of[skin.indices()[i + 2]]};
      };
      out.textured(corners(skin.positions()), corners(skin.uvs()));
    }
    draw_props(out);
    for (const hand& each : hands_) {
      if (world[each.grip]) out.disc(each.at, 0.1F, chalk);
    }
  }

  [[nodiscard]] std::string summary() const {
    int pieces = 0;
    world.each_soft_body([&](jounce::soft_body_id) { ++pieces; });
    return "cells: " + std::to_string(jelly_->cells.cells().size()) +
           ", joints broken: " + std::to_string(broken_) + ", pieces: " + std::to_string(pieces);
  }

 private:
  struct hand {
    jounce::body_id patch;
    jounce::joint_id grip;
    vec2 from;
    vec2 at;
    float side;
  };

  /// By the two ends of its largest piece. Only the middle may tear, so that the grips hold.
  void take_hold() {
    auto body = world[jelly_->body];
    const auto at_rest = [&](std::uint32_t cell) {
      return jelly_->cells.origin() + jelly_->cells.cells()[cell].position;
    };
    const auto furthest_from = [&](vec2 point) {
      jounce::cell_state<2, float> found{.position = point};
      body.each_cell([&](const jounce::cell_state<2, float>& cell) {
        if (length(cell.position - point) >= length(found.position - point)) found = cell;
      });
      return found;
    };
    auto left = furthest_from(body.centre());
    auto right = furthest_from(left.position);
    if (left.position.x > right.position.x) std::swap(left, right);
    const vec2 across = at_rest(right.index) - at_rest(left.index);
    half_length_ = length(across) * 0.35F;

    for (const float side : {-1.0F, 1.0F}) {
      const vec2 end = side < 0 ? left.position : right.position;
      const jounce::body_id patch = must(world.add_patch(jelly_->body, end, length(across) / 4));
      const jounce::joint_id grip = must(world.add_joint({.b = patch}, {.frequency = 30}));
      hands_.push_back({patch, grip, world[patch].position(), world[patch].position(), side});
    }
    material_.break_strain = 0.4F;
    material_.interior_strength = 2;
    must(body.set_material(material_, [&](vec2 point) {
      return std::abs(dot(point - at_rest(left.index), across) / dot(across, across) - 0.5F) <
             0.15F;
    }));
  }

  bool is_torn() {
    return world[hands_[0].patch].soft_body() != world[hands_[1].patch].soft_body();
  }

  jounce::material<float> material_;
  soft_prop<2>* jelly_ = nullptr;
  std::vector<hand> hands_;
  float half_length_ = 0;
  std::size_t broken_ = 0;
};

}  // namespace

int main(int count, char** words) {
  if (count == 2 && std::strcmp(words[1], "--help") == 0) {
    std::cout << usage;
    return 0;
  }
  options chosen;
  try {
    chosen = parse({words + 1, words + count});
    picture image = load(chosen.image);
    sprite subject(image, chosen);
    film movie = record(
        subject, {.title = std::filesystem::path(chosen.image).stem().string(), .seconds = 6.5F});
    movie.texture = std::move(image.file);
    write_file(chosen.out, to_svg(movie));
    std::cout << "Wrote " << chosen.out << " (" << subject.summary() << ")\n";
  } catch (const std::invalid_argument& failure) {
    std::cerr << "sprite: " << failure.what() << '\n' << usage;
    return 2;
  } catch (const std::exception& failure) {
    std::cerr << "sprite: " << chosen.image << ": " << failure.what() << '\n';
    return 1;
  }
}

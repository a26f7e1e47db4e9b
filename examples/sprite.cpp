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

constexpr float sprite_size = 3;  ///< Metres along the longer side of what is opaque.
constexpr float usual_cells = 120;
constexpr float most_cells = 2000;  ///< More would make an SVG too large to play.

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

/// The part of an image that the jelly fills.
struct silhouette {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> alpha{};  ///< 0 or 255, row by row from the top.
  float zoom = 1;                     ///< The image's pixels across one of these.

  [[nodiscard]] bool has(int x, int y) const {
    const int at = y * width + x;
    return x >= 0 && y >= 0 && x < width && y < height && alpha[static_cast<std::size_t>(at)] != 0;
  }

  /// At half the resolution, which thickens lines and closes pinholes.
  [[nodiscard]] silhouette coarser() const {
    silhouette made{.width = (width + 1) / 2, .height = (height + 1) / 2, .zoom = zoom * 2};
    for (int y = 0; y < height; y += 2) {
      for (int x = 0; x < width; x += 2) {
        made.alpha.push_back(has(x, y) || has(x + 1, y) || has(x, y + 1) || has(x + 1, y + 1) ? 255
                                                                                              : 0);
      }
    }
    return made;
  }
};

/// A silhouette in metres, at a size that does not depend on the image's resolution or margins.
struct figure {
  explicit figure(const silhouette& shape) : mask{shape.alpha.data(), shape.width, shape.height} {
    jounce::vec<2, int> lower{shape.width, shape.height};
    jounce::vec<2, int> upper;
    long count = 0;
    for (int y = 0; y < shape.height; ++y) {
      for (int x = 0; x < shape.width; ++x) {
        if (!shape.has(x, y)) continue;
        lower = {std::min(lower.x, x), std::min(lower.y, shape.height - 1 - y)};
        upper = {std::max(upper.x, x + 1), std::max(upper.y, shape.height - y)};
        ++count;
        edge_pixels += shape.has(x - 1, y) && shape.has(x, y - 1) ? 0 : 1;
      }
    }
    mask.pixel_size =
        sprite_size / static_cast<float>(std::max(upper.x - lower.x, upper.y - lower.y));
    middle = jounce::vec_cast<float>(lower + upper) * (mask.pixel_size / 2);
    area = static_cast<float>(count) * mask.pixel_size * mask.pixel_size;
  }

  /// A cell of the hexagon grid covers 0.866 of its spacing squared.
  [[nodiscard]] float spacing_for(float cells) const { return std::sqrt(area / (0.866F * cells)); }

  /// False for line art, specks and noise, which few cells cannot fill.
  [[nodiscard]] bool is_plump() const {
    if (edge_pixels > 2000) return false;
    const auto trial = jounce::make_lattice(mask, {.spacing = spacing_for(usual_cells)});
    const auto inner =
        std::ranges::count(trial->cells(), false, &jounce::lattice_cell<2, float>::on_edge);
    return static_cast<float>(inner) > usual_cells / 5;
  }

  jounce::mask_region2 mask;
  vec2 middle;
  float area = 0;
  long edge_pixels = 0;
};

struct picture {
  std::vector<unsigned char> file;
  vec2 size;  ///< Pixels.
  silhouette shape;
};

picture load(const std::string& name) {
  std::error_code failure;
  const auto bytes = std::filesystem::file_size(name, failure);
  if (failure) throw std::runtime_error(failure.message());
  if (bytes == 0) throw std::runtime_error("the file is empty");
  std::ifstream in(name, std::ios::binary);
  if (!in) throw std::runtime_error("the file cannot be opened");

  picture image;
  silhouette& shape = image.shape;
  image.file.assign(std::istreambuf_iterator<char>(in), {});
  const std::unique_ptr<stbi_uc[], void (*)(void*)> grey_and_alpha(
      stbi_load_from_memory(image.file.data(), static_cast<int>(image.file.size()), &shape.width,
                            &shape.height, nullptr, 2),
      stbi_image_free);
  if (!grey_and_alpha)
    throw std::runtime_error(std::string("not a readable PNG: ") + stbi_failure_reason());
  image.size = {static_cast<float>(shape.width), static_cast<float>(shape.height)};

  const int pixel_count = shape.width * shape.height;
  shape.alpha.resize(static_cast<std::size_t>(pixel_count));
  for (std::size_t i = 0; i < shape.alpha.size(); ++i) shape.alpha[i] = grey_and_alpha[2 * i + 1];
  const int strongest = std::ranges::max(shape.alpha);
  if (strongest == 0) throw std::runtime_error("the image is fully transparent");
  for (std::uint8_t& alpha : shape.alpha) alpha = 2 * alpha > strongest ? 255 : 0;
  while (shape.alpha.size() > 1 && !figure(shape).is_plump()) shape = shape.coarser();
  return image;
}

class sprite : public stage2 {
 public:
  sprite(const picture& image, const options& chosen)
      : material_{.softness = chosen.softness, .bias = 0.3F} {
    const figure body(image.shape);
    const float spacing = chosen.spacing ? *chosen.spacing / image.shape.zoom * body.mask.pixel_size
                                         : body.spacing_for(usual_cells);
    if (spacing > 0 && spacing < body.spacing_for(most_cells))
      throw std::runtime_error("that spacing gives over " + fixed(most_cells) +
                               " cells: raise --spacing");
    uv_scale_ = vec2{static_cast<float>(image.shape.width) / image.size.x,
                     static_cast<float>(image.shape.height) / image.size.y} *
                image.shape.zoom;
    add_floor();
    const auto tilt = jounce::rotation2::by(0.3F);
    jelly_ = &add_soft(body.mask, {.spacing = spacing, .density = 1}, material_,
                       {.position = vec2{0, 2.9F} - tilt * body.middle, .rotation = tilt}, clear);
  }

  /// It lands, is lifted by its ends and pulled until it parts, and is let go.
  void act() override {
    broken_ += world.events().broken.size();
    if (at(1.8F)) take_hold();
    if (hands_.empty()) return;
    if (time() > 2.7F && !is_torn()) spread_ += 1.1F * tick;
    for (hand& each : hands_) {
      each.at =
          each.from + (vec2{each.side * spread_, 2.6F} - each.from) * ramp(time(), 1.8F, 2.7F);
      must(world[each.grip].set_target(each.at));
    }
    if (!at(4.6F)) return;
    for (const hand& each : hands_) must(world.remove(each.patch));
    hands_.clear();
  }

  void draw(canvas& out) override {
    const jounce::skin<2, float>& skin = jelly_->skin;
    must(world.update_skin(jelly_->body, jelly_->skin));
    out.look_at({0, 2.2F}, 10);
    for (std::size_t i = 0; i < skin.indices().size(); i += 3) {
      const auto corners = [&](std::span<const vec2> of) {
        return std::array{of[skin.indices()[i]], of[skin.indices()[i + 1]],
                          of[skin.indices()[i + 2]]};
      };
      std::array<vec2, 3> uvs = corners(skin.uvs());
      for (vec2& uv : uvs) uv = {uv.x * uv_scale_.x, uv.y * uv_scale_.y};
      out.textured(corners(skin.positions()), uvs);
    }
    draw_props(out);
    for (const hand& each : hands_) out.disc(each.at, 0.08F, steel);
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
    spread_ = length(across) * 0.35F;

    for (const float side : {-1.0F, 1.0F}) {
      const vec2 end = side < 0 ? left.position : right.position;
      const jounce::body_id patch = must(world.add_patch(jelly_->body, end, length(across) / 4));
      const jounce::joint_id grip = must(world.add_joint({.b = patch}, {.frequency = 30}));
      hands_.push_back({patch, grip, world[patch].position(), world[patch].position(), side});
    }
    material_.break_strain = 0.3F;
    material_.interior_strength = 3;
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
  vec2 uv_scale_;  ///< A coarse silhouette overhangs the image.
  std::vector<hand> hands_;
  float spread_ = 0;  ///< Of each hand from the middle.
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
    movie.is_pixel_art = std::max(image.size.x, image.size.y) <= 96;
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

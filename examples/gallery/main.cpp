// Writes the gallery: an animation of each listed scene, and a page that shows them.
//
//   jounce_gallery FOLDER [--stills] [SCENE...]
//
// Naming scenes writes only their pictures. --stills adds six single frames of each.
#include <algorithm>
#include <iostream>

#include "support/scene.hpp"

using namespace support;

namespace {

constexpr std::string_view page_top = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Jounce gallery</title>
<style>
  body { margin: 0 auto; padding: 2rem 1.5rem; max-width: 84rem; background: #11141e;
         color: #b4bdd1; font: 1rem/1.5 system-ui, sans-serif; }
  h1, h2 { margin: 0; color: #fff; }
  h2 { font-size: 1.15rem; }
  main { display: grid; gap: 1.5rem; margin-top: 2rem;
         grid-template-columns: repeat(auto-fill, minmax(min(32rem, 100%), 1fr)); }
  figure { margin: 0; overflow: hidden; border-radius: 0.75rem; background: #222839; }
  img { display: block; width: 100%; height: auto; }
  figcaption { padding: 1rem 1.25rem; }
  p { margin: 0.4rem 0; }
  code { display: block; color: #8fd0f7; font-size: 0.85rem; }
  small { color: #8791a8; }
</style>
<h1>Jounce gallery</h1>
<p>Each picture is the library's own output, stepped at 60 Hz when this page was built.</p>
<main>
)";

std::string figure(const billing& about) {
  const std::string name = escaped(about.name);
  return "<figure id=\"" + name + "\"><a href=\"" + name + ".svg\"><img loading=\"lazy\" src=\"" +
         name + ".svg\" width=\"" + fixed(about.size.x) + "\" height=\"" + fixed(about.size.y) +
         "\" alt=\"" + escaped(about.title) + "\"></a>\n<figcaption><h2>" + escaped(about.title) +
         "</h2><p>" + escaped(about.caption) + "</p><code>" + escaped(about.settings) +
         "</code><small>examples/gallery/" + name + ".cpp</small></figcaption></figure>\n";
}

void write_stills(const film& movie, const std::filesystem::path& stem) {
  constexpr std::size_t count = 6;
  for (std::size_t i = 0; i < count; ++i) {
    const frame& still = movie.frames[(movie.frames.size() - 1) * (2 * i + 1) / (2 * count - 1)];
    write_file(stem.string() + '-' + std::to_string(i + 1) + ".svg",
               to_svg({.title = movie.title, .frames = {still}, .texture = movie.texture}));
  }
}

void write_gallery(const std::filesystem::path& folder, std::vector<std::string> names) {
  const bool stills = std::erase(names, "--stills") > 0;
  for (const std::string& name : names) {
    if (std::ranges::none_of(listed_scenes(), [&](auto& each) { return each.about.name == name; }))
      throw std::runtime_error("there is no scene called " + name);
  }
  std::filesystem::create_directories(folder);
  std::string page(page_top);
  for (const auto& [about, make] : listed_scenes()) {
    page += figure(about);
    if (!names.empty() && std::ranges::count(names, about.name) == 0) continue;
    std::cout << about.name << std::endl;
    const film movie = record(*make(), about);
    write_file(folder / (about.name + ".svg"), to_svg(movie));
    if (stills) write_stills(movie, folder / about.name);
  }
  write_file(folder / "index.html", page + "</main>\n</html>\n");
}

}  // namespace

int main(int count, char** words) {
  if (count < 2 || words[1][0] == '-') {
    std::cerr << "usage: jounce_gallery FOLDER [--stills] [SCENE...]\n";
    return 2;
  }
  try {
    write_gallery(words[1], {words + 2, words + count});
  } catch (const std::exception& failure) {
    std::cerr << "jounce_gallery: " << failure.what() << '\n';
    return 1;
  }
}

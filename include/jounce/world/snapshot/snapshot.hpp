/// \file
/// Saves, restores and hashes a whole world. docs/snapshots.md gives the format.
#pragma once

#include <jounce/world/snapshot/checks.hpp>
#include <jounce/world/snapshot/format_1.hpp>
#include <jounce/world/snapshot/scenery.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <class Backend, int Dim, class Real>
inline constexpr bool is_scenery = std::is_base_of_v<scenery<Dim, Real>, Backend>;

struct snapshot_header {
  static constexpr std::size_t bytes = 32;

  std::uint64_t magic = 0x0A0045434E554F4AU;  ///< "JOUNCE\0\n".
  std::uint32_t version = snapshot_version;
  std::uint8_t dimension = 0;
  std::uint8_t scalar_size = 0;
  std::uint16_t has_scenery = 0;
  std::uint64_t size = 0;      ///< Of what follows.
  std::uint64_t checksum = 0;  ///< Likewise.

  template <int Dim, class Real, class Backend>
  static snapshot_header of() {
    return {.dimension = Dim,
            .scalar_size = sizeof(Real),
            .has_scenery = is_scenery<Backend, Dim, Real>};
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(magic, version, dimension, scalar_size, has_scenery, size, checksum);
  }
};

template <int Dim, class Real, class Backend>
void write_state(writer<Real>& archive, const world_state<Dim, Real>& s, const Backend& backend) {
  archive(s);
  if constexpr (is_scenery<Backend, Dim, Real>) saved_scenery<Dim, Real>::save(archive, backend);
  archive.finish();
}

template <int Dim, class Real, class Backend>
std::uint64_t hash_state(const world_state<Dim, Real>& s, const Backend& backend) {
  writer<Real> archive({}, false);
  write_state(archive, s, backend);
  return archive.hash();
}

/// The header, and what `write(writer)` puts after it. Gives the size that it needs. If `to` is
/// smaller, it does not hold a snapshot afterwards.
template <class Real, class Write>
std::size_t write_sealed(snapshot_header header, std::span<std::byte> to, Write write) {
  writer<Real> contents(to.subspan(minimum(to.size(), snapshot_header::bytes)), true);
  write(contents);
  header.size = contents.size();
  header.checksum = contents.hash();
  writer<Real> front(to, true);
  front(header);
  front.finish();
  return front.size() + contents.size();
}

template <int Dim, class Real, class Backend>
std::size_t save_snapshot(const world_state<Dim, Real>& s, const Backend& backend,
                          std::span<std::byte> to) {
  return write_sealed<Real>(snapshot_header::of<Dim, Real, Backend>(), to,
                            [&](writer<Real>& archive) { write_state(archive, s, backend); });
}

struct snapshot_contents {
  std::span<const std::byte> bytes;
  std::uint32_t version = 0;
};

/// What follows the header, if that is of the `wanted` world and the checksum holds.
template <class Real>
result<snapshot_contents> open_snapshot(std::span<const std::byte> from,
                                        const snapshot_header& wanted) {
  constexpr const char* cut_short = "the snapshot is cut short";
  reader<Real> front(from, {});
  snapshot_header found;
  front.expect(from.size() >= snapshot_header::bytes, cut_short);
  front(found);
  front.expect(found.magic == wanted.magic, "the bytes are not a snapshot");
  front.expect(found.version >= 1 && found.version <= wanted.version,
               "the snapshot is of an unknown version");
  front.expect(found.dimension == wanted.dimension, "the snapshot is of another dimension");
  front.expect(found.scalar_size == wanted.scalar_size, "the snapshot is of another scalar type");
  front.expect(found.has_scenery == wanted.has_scenery, "the snapshot is of another backend");
  if (!front.expect(found.size <= front.left(), cut_short)) return front.outcome().error();

  const auto contents = from.subspan(snapshot_header::bytes, static_cast<std::size_t>(found.size));
  digest sum;
  sum.add(contents);
  if (sum.value() == found.checksum) return snapshot_contents{contents, found.version};
  return error{error_code::bad_snapshot, "the snapshot is damaged: its checksum is wrong"};
}

/// Builds and checks a new world, which then takes the place of the old.
template <int Dim, class Real, class Backend>
status restore_snapshot(world_state<Dim, Real>& s, Backend& backend,
                        std::span<const std::byte> from) {
  const auto contents = open_snapshot<Real>(from, snapshot_header::of<Dim, Real, Backend>());
  if (!contents) return contents.error();
  reader<Real> archive(contents->bytes, s.memory);

  archive.version = contents->version;
  world_state<Dim, Real> loaded{s.memory};
  if (contents->version == 1)
    format_1_reader<Dim, Real>(archive, loaded).read();
  else
    archive(loaded);
  saved_scenery<Dim, Real> shapes;
  if constexpr (is_scenery<Backend, Dim, Real>) shapes.load(archive);
  if (archive.expect(archive.left() == 0, "the snapshot has bytes left over"))
    state_checks<Dim, Real>(loaded, archive).run();
  if (!archive.outcome()) return archive.outcome();
  if (contents->version == 1) format_1_reader<Dim, Real>::complete(loaded.bodies);

  // These are the program's, not the simulation's.
  loaded.threads = s.threads;
  loaded.vehicles.tyres = s.vehicles.tyres;
  loaded.last_error = s.last_error;
  s = std::move(loaded);
  if constexpr (is_scenery<Backend, Dim, Real>) shapes.apply(backend);
  return {};
}

}  // namespace jounce::inline JOUNCE_ISA::detail

/// \file
/// A lattice: the cells and joints of a soft body as plain data, with no world.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include <jounce/core/buffer.hpp>
#include <jounce/lattice/surfel.hpp>
#include <jounce/math/vec.hpp>

namespace jounce::inline JOUNCE_ISA {

/// How cells are packed.
enum class grid : std::uint8_t {
  hexagon,                 ///< 2D: six neighbours, rows along x.
  square,                  ///< 2D: four neighbours.
  close_packed = hexagon,  ///< 3D: twelve neighbours.
  cubic = square,          ///< 3D: six neighbours.
};

/// One cell, as it was made.
template <int Dim, class Real>
struct lattice_cell {
  vec<Dim, Real> position{};  ///< From lattice::origin().
  Real mass = 0;              ///< kg.
  bool on_edge = false;       ///< Whether it lacks a neighbour.
  bool is_thin = false;       ///< Whether it lies off the grid, in a part too thin for that.
  std::uint16_t group = 0;    ///< Of the part of a mesh that it lies in.
  Real relative_volume = 1;   ///< Its area or volume over that of the average cell.
};

/// Two cells that are joined.
struct lattice_joint {
  std::uint32_t a = 0;        ///< A cell's index.
  std::uint32_t b = 0;        ///< A higher one.
  std::uint32_t hops = 1;     ///< Steps from neighbour to neighbour between them: 1 to the reach.
  float stiffness_ratio = 1;  ///< Its stiffness and damping over those that the material gives.
  float bending = 0;          ///< In a thin part: its N m a radian over its N/m, in m^2.
};

/// The cells at the corners of a triangle (2D) or tetrahedron (3D), in the order that gives it a
/// positive area or volume.
template <int Dim>
using simplex = std::array<std::uint32_t, Dim + 1>;

namespace detail {

template <int Dim, class Real>
struct lattice_data {
  buffer<lattice_cell<Dim, Real>> cells;
  buffer<lattice_joint> joints;
  buffer<simplex<Dim>> simplices;
  vec<Dim, Real> origin{};
  Real spacing = 0;
  Real cell_radius = 0;
  Real cell_gyration = 0;
  Real volume = 0;
  jounce::grid grid = jounce::grid::hexagon;
  int reach = 0;
  bool has_total_mass = false;
  bool is_block = false;  ///< It is a count of cells, and not a volume.
  buffer<surfel<Dim, Real>> surfels{};
  buffer<cell_surface<Real>> surfaces{};  ///< By cell.
};

}  // namespace detail

/// Made by make_lattice. One lattice serves any number of soft bodies and need not outlive them.
template <int Dim, class Real>
class lattice {
 public:
  lattice() = default;
  explicit lattice(detail::lattice_data<Dim, Real> data) : data_(std::move(data)) {}

  /// Row by row from the lowest y, x rising along a row; in 3D, layer by layer from the lowest y.
  /// Thin cells come last.
  [[nodiscard]] std::span<const lattice_cell<Dim, Real>> cells() const {
    return data_.cells.view();
  }
  /// One for each pair of cells within reach, those between neighbours first.
  [[nodiscard]] std::span<const lattice_joint> joints() const { return data_.joints.view(); }
  /// They tile the space between the centres of neighbouring cells, without overlap.
  [[nodiscard]] std::span<const simplex<Dim>> simplices() const { return data_.simplices.view(); }

  /// The point, in the region's coordinates, from which cells are measured. It lies among them, so
  /// that a region far from zero loses no precision.
  [[nodiscard]] vec<Dim, Real> origin() const { return data_.origin; }
  /// Between the centres of neighbours.
  [[nodiscard]] Real spacing() const { return data_.spacing; }
  /// Of the sphere with which a cell collides once a tear lays it bare. Neighbours overlap
  /// slightly.
  [[nodiscard]] Real cell_radius() const { return data_.cell_radius; }
  /// A cell's moment of inertia over its mass: that of its hexagon, square or other grid cell.
  [[nodiscard]] Real cell_gyration() const { return data_.cell_gyration; }
  /// The area (2D) or volume (3D) of the region.
  [[nodiscard]] Real volume() const { return data_.volume; }
  [[nodiscard]] jounce::grid grid() const { return data_.grid; }
  /// Whether it was made with a total_mass, which a material's density may not replace.
  [[nodiscard]] bool has_total_mass() const { return data_.has_total_mass; }
  [[nodiscard]] int reach() const { return data_.reach; }

 private:
  friend const detail::lattice_data<Dim, Real>& data_of(const lattice& cells) {
    return cells.data_;
  }

  detail::lattice_data<Dim, Real> data_;
};

using lattice2 = lattice<2, float>;
using lattice3 = lattice<3, float>;

}  // namespace jounce::inline JOUNCE_ISA

/// \file
/// Closes a 3D skin where it is cut or torn. Each broken joint bares the wall between its cells'
/// Voronoi regions: the polygon of the knots that both own. Near the surface walls can leave small
/// holes, and ear clipping fills those until no edge is open.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <jounce/lattice/skin_cuts.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

template <class Real, class EachFace>
class cap_builder {
 public:
  cap_builder(skin_data<3, Real>& data, const EachFace& each_face)
      : data_(data), each_face_(each_face) {}

  /// False when out of memory.
  [[nodiscard]] bool build() {
    room_ = node_of_run_.assign(data_.influences.size(), no_index);
    for (index corner = 0; corner < data_.whole_indices.size() && room_; ++corner)
      open_crack(corner);
    for (index cell = 0; cell < data_.cells.size(); ++cell) {
      for (index i = 0; i < data_.cells[cell].neighbour_count && room_; ++i) {
        if (data_.uses[cell] != cell_use::removed && !data_.cells[cell].holds(i))
          add_wall(cell, data_.cells[cell].neighbours[i]);
      }
    }
    for (Real limit = data_.spacing / 4; room_ && clip_ears(limit);) limit += limit / 2;
    for (int round = 0; round < 30 && room_ && untangle(); ++round) {
    }
    for (index i = 0; i < triangles_.size() && room_; ++i) write(triangles_[i]);
    return room_;
  }

 private:
  using vector = vec<3, Real>;

  /// A knot, as one run of cells carries it.
  struct node {
    binding<Real> run;
    vector position;
    short_list<blade_plane<3>, 8> blades;  ///< That it lies on.
    bool is_inner = false;                 ///< It is not on the mesh.
    index last_edge = no_index;            ///< Of those that leave it.
    bool is_tangled = false;
    vector pull{};  ///< The sum of the ways to `pulls` neighbours.
    Real pulls = 0;

    [[nodiscard]] bool lies_on(const blade_plane<3>& blade) const {
      return std::any_of(blades.begin(), blades.end(),
                         [&](const auto& own) { return own.origin == blade.origin; });
    }
  };
  struct triangle {
    std::array<index, 3> corners;
    index cell = 0;
    vector outward{};  ///< Roughly.
  };
  /// A side of a triangle that no other runs back along.
  struct edge {
    index from;
    index to;  ///< no_index once it is closed.
    index earlier;
  };

  /// A cell's place among the influences; no_index unless it owns the knot.
  index find_owner(index knot, index cell) const {
    for (index i = data_.first_influence[knot]; i < data_.first_influence[knot + 1]; ++i) {
      if (data_.influences[i].cell == cell && data_.influences[i].is_owner) return i;
    }
    return no_index;
  }

  index node_at(index knot, index owner) {
    index first = find_owner(knot, owner);
    while (data_.influences[first].run_count == 0) --first;
    if (node_of_run_[first] != no_index) return node_of_run_[first];
    const cut_corner moved(data_, each_face_, knot, data_.run_at(first));
    node made{data_.run_at(first), moved.position(), {}, data_.corners_of_knot[knot].empty()};
    for (const blade_plane<3>& blade : moved.blades) {
      if (blade.height_of(moved.shift) > -0.02) made.blades.add(blade);
    }
    room_ = room_ && nodes_.push(made);
    return node_of_run_[first] = nodes_.size() - 1;
  }

  /// Or closes the one that runs the other way.
  void add_edge(index from, index to) {
    if (!room_) return;
    for (index i = nodes_[to].last_edge; i != no_index; i = edges_[i].earlier) {
      if (edges_[i].to != from) continue;
      edges_[i].to = no_index;
      return;
    }
    room_ = edges_.push({from, to, std::exchange(nodes_[from].last_edge, edges_.size())});
  }

  /// Adds the side after a corner if a crack reaches it, unless the mesh was always open there.
  void open_crack(index corner) {
    const index owner = data_.owners[corner / 3];
    const index from = data_.knot_of(corner);
    const index to = data_.knot_of(data_.next_corner(corner));
    const auto is_split = [&](index knot) {
      const binding<Real> run = data_.run_at(data_.first_influence[knot]);
      return run.first + run.count < data_.first_influence[knot + 1];
    };
    const auto runs_back = [&](index other) {
      return data_.knot_of(data_.next_corner(other)) == from;
    };
    if (data_.uses[owner] == cell_use::removed || !(is_split(from) || is_split(to)) ||
        std::none_of(data_.corners_of_knot[to].begin(), data_.corners_of_knot[to].end(), runs_back))
      return;
    const index start = node_at(from, owner);
    add_edge(start, node_at(to, owner));
  }

  void add_wall(index cell, index lost) {
    const vector outward = normalized(data_.cells[lost].rest - data_.cells[cell].rest);
    const auto across = tangents(data_.is_inside_out ? -outward : outward);
    vector sum;
    ring_.clear();
    for (const index knot : data_.knots_of_cell[cell]) {
      if (find_owner(knot, cell) == no_index || find_owner(knot, lost) == no_index) continue;
      room_ = room_ && ring_.push({0, knot});
      sum += data_.knots[knot];
    }
    for (auto& [angle, at] : ring_) {
      const vector arm = data_.knots[at] - sum / static_cast<Real>(ring_.size());
      angle = arc_tangent(dot(arm, across[1]), dot(arm, across[0]));
      at = node_at(at, cell);
    }
    std::sort(ring_.begin(), ring_.end());
    for (index i = 2; i < ring_.size() && room_; ++i)
      add_triangle({ring_[0].second, ring_[i - 1].second, ring_[i].second}, cell, outward);
  }

  /// Closes each two open edges in a row whose ends are within `limit`. False if none were left.
  bool clip_ears(Real limit) {
    bool any = false;
    for (index i = 0; i < edges_.size() && room_; ++i) {
      const edge own = edges_[i];
      if (own.to == no_index) continue;
      index best = no_index;
      Real shortest = limit;
      for (index j = nodes_[own.to].last_edge; j != no_index; j = edges_[j].earlier) {
        if (edges_[j].to == no_index) continue;
        any = true;
        // One that leaves the blades waits, or it would bevel the edge between two faces.
        // One that faces backwards waits less long.
        const triangle ear{{edges_[j].to, own.to, own.from}};
        const Real delay = is_backward(ear) ? 4 : shared_blade(ear.corners, {}) != nullptr ? 1 : 16;
        const Real gap = length(nodes_[edges_[j].to].position - nodes_[own.from].position) * delay;
        if (gap < shortest) best = edges_[j].to;
        shortest = minimum(shortest, gap);
      }
      const index cell = data_.influences[nodes_[own.to].run.first].cell;
      if (best != no_index)
        add_triangle({best, own.to, own.from}, cell,
                     normalized(nodes_[own.to].position - data_.cells[cell].rest));
    }
    return any;
  }

  /// The blade that all three nodes lie on, if any. Of a tip's two sides, that towards `outward`.
  const blade_plane<3>* shared_blade(const std::array<index, 3>& corners,
                                     const vector& outward) const {
    for (const blade_plane<3>& candidate : nodes_[corners[0]].blades) {
      const blade_plane<3>* best = &candidate;
      int count = 0;
      for (const index corner : corners) {
        for (const blade_plane<3>& blade : nodes_[corner].blades) {
          if (blade.origin != candidate.origin) continue;
          ++count;
          if (dot(blade.normal - best->normal, vec_cast<double>(outward)) > 0) best = &blade;
        }
      }
      if (count == 3) return best;
    }
    return nullptr;
  }

  /// Twice its area in square spacings, along the side that it faces.
  vector area_of(const std::array<index, 3>& corners) const {
    const auto side = [&](index i) {
      return (nodes_[corners[i]].position - nodes_[corners[0]].position) / data_.spacing;
    };
    return cross(side(1), side(2)) * Real(data_.is_inside_out ? -1 : 1);
  }
  bool is_backward(const triangle& each) const {
    const blade_plane<3>* blade = shared_blade(each.corners, each.outward);
    return blade != nullptr && dot(vec_cast<double>(area_of(each.corners)), blade->normal) < -1e-3;
  }

  /// Nodes on the mesh slide along it and the others go straight onto the blade, so they can cross.
  /// The inner corners of a backward triangle then move to the mean of their neighbours on the same
  /// blades: Laplacian smoothing. False if there were none.
  bool untangle() {
    bool any = false;
    for (const triangle& each : triangles_) {
      if (!is_backward(each)) continue;
      any = true;
      for (const index corner : each.corners) nodes_[corner].is_tangled = nodes_[corner].is_inner;
    }
    for (const triangle& each : triangles_) {
      for (index i = 0; i < 3; ++i) {
        node& own = nodes_[each.corners[i]];
        const node& next = nodes_[each.corners[(i + 1) % 3]];
        const auto is_shared = [&](const blade_plane<3>& blade) { return next.lies_on(blade); };
        if (!own.is_tangled || !std::all_of(own.blades.begin(), own.blades.end(), is_shared))
          continue;
        own.pull += next.position - own.position;
        ++own.pulls;
      }
    }
    for (node& each : nodes_) {
      each.position +=
          std::exchange(each.pull, {}) * inverse_or_zero(std::exchange(each.pulls, Real(0)));
    }
    return any;
  }

  void add_triangle(const std::array<index, 3>& corners, index cell, const vector& outward) {
    room_ = room_ && triangles_.push({corners, cell, outward});
    for (index i = 0; i < 3; ++i) add_edge(corners[i], corners[(i + 1) % 3]);
  }

  void write(const triangle& each) {
    const auto& [corners, cell, outward] = each;
    vector normal = normalized(area_of(corners) + outward / 1000);  // That decides for a sliver.
    vector uv_normal = normal;
    if (const blade_plane<3>* blade = shared_blade(corners, outward)) {
      normal = normalized(vec_cast<Real>(blade->normal));
      room_ = uv_normals_.resize(
          maximum(std::size_t{uv_normals_.size()}, std::size_t{blade->origin} + 1));
      if (room_ && uv_normals_[blade->origin] == vector{}) uv_normals_[blade->origin] = normal;
      if (room_) uv_normal = uv_normals_[blade->origin];
    }
    const auto across = tangents(uv_normal);
    data_.each_vertex_array([&](auto& array) { room_ = room_ && array.reserve(array.size() + 3); });
    room_ = room_ && data_.owners.push(cell) && data_.triangle_sources.push(0);
    for (index i = 0; i < 3 && room_; ++i) {
      const index vertex = data_.bindings.size();
      const node& at = nodes_[corners[i]];
      data_.each_vertex_array([](auto& array) { array.push_reserved({}); });
      ++data_.cap_corners;
      data_.rest_positions[vertex] = at.position;
      data_.rest_normals[vertex] = normal;
      data_.uvs[vertex] = {dot(at.position, across[0]), dot(at.position, across[1])};
      data_.sources[vertex].weights.x = 1;
      data_.bind(vertex, at.run);
      room_ = data_.indices.push(vertex);
    }
    ++data_.revision;
  }

  skin_data<3, Real>& data_;
  const EachFace& each_face_;
  bool room_ = true;
  buffer<index> node_of_run_{data_.memory};  ///< By its first influence.
  buffer<node> nodes_{data_.memory};
  buffer<triangle> triangles_{data_.memory};
  buffer<edge> edges_{data_.memory};
  buffer<std::pair<Real, index>> ring_{data_.memory};  ///< A wall's corners, with their angles.
  buffer<vector> uv_normals_{data_.memory};  ///< By blade, so that its UVs join up on a bent body.
};

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling

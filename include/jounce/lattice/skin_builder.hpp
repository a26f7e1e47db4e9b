/// \file
/// Gives each polygon to a cell, weights each knot by the cells near it, and makes the triangles.
#pragma once

#include <jounce/lattice/polygon_cutter.hpp>
#include <jounce/lattice/skin.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

template <int Dim>
struct vertex_look {
  point<2> uv{};
  point<Dim> normal{};
  vertex_source<double> source{};
};

template <int Dim, class Real>
class skin_builder {
 public:
  skin_builder(const lattice<Dim, Real>& cells, const allocator& memory)
      : lattice_(cells), cutter_({cells.grid(), 1}, memory), data_(memory) {}

  /// From the region's coordinates to spacings from the lattice's origin.
  point<Dim> to_grid(const point<Dim>& place) const {
    return (place - vec_cast<double>(lattice_.origin())) / static_cast<double>(lattice_.spacing());
  }
  polygon_cutter<Dim>& cutter() { return cutter_; }

  /// Lines the cutter's grid up with the lattice's.
  status lay_grid(const extent<Dim>& region) {
    const auto cells = lattice_.cells();
    if (!places_.reserve(cells.size()) || !data_.cells.resize(cells.size())) return no_memory;
    site_grid<Dim>& sites = cutter_.sites;
    extent<Dim> filled;
    for (const lattice_cell<Dim, Real>& cell : cells) {
      const point<Dim> p =
          vec_cast<double>(cell.position) / static_cast<double>(lattice_.spacing());
      // The cell with the least rounding in its position.
      if (!cell.is_thin && (places_.empty() || dot(p, p) < dot(sites.anchor, sites.anchor)))
        sites.anchor = p;
      places_.push_reserved(p);
      filled = merged(filled, p);
    }
    const extent<Dim> area{to_grid(region.lower), to_grid(region.upper)};
    if (!overlap(area, inflated(filled, 1.0)) || is_too_wide(area, 1)) return mismatch;

    for (index i = 0; i < cells.size(); ++i) {
      data_.cells[i].rest = cells[i].position;
      data_.cells[i].is_thin = cells[i].is_thin;
      if (cells[i].is_thin) continue;
      const site<Dim> at = sites.site_near(places_[i]);
      if (!cell_at_.add(at)) return no_memory;
      places_[i] = sites.position(at);
    }
    for (const lattice_joint& joint : lattice_.joints()) {
      if (joint.hops > 1) break;
      const index a = joint.a;
      const index b = joint.b;
      data_.cells[a].neighbours[data_.cells[a].neighbour_count++] = b;
      data_.cells[b].neighbours[data_.cells[b].neighbour_count++] = a;
    }
    return {};
  }

  /// Makes a knot of each inner corner of the cells' Voronoi regions, for caps to span. Those are
  /// the circumcentres c of the simplices: 2 e . c = e . e for each edge e from one corner.
  void prepare_caps() {
    data_.capped = true;
    for (const simplex<Dim>& cells : lattice_.simplices()) {
      linear_map<Dim, double> edges;
      point<Dim> squares;
      for (int k = 0; k < Dim; ++k) {
        edges[k] = places_[cells[static_cast<index>(k) + 1]] - places_[cells[0]];
        squares[k] = dot(edges[k], edges[k]);
      }
      const linear_map<Dim, double> dual = edges.cofactors();
      cutter_.has_room =
          cutter_.has_room && cutter_.corners.push(cutter_.knots.size()) &&
          cutter_.knots.push(places_[cells[0]] + dual * squares / (2 * dot(dual[0], edges[0])));
    }
  }

  /// Call once the polygons are cut. `look(polygon, place)` gives a vertex_look, and
  /// `is_same(a, b)` says whether two sources are one point of the user's mesh.
  template <class Look, class Same>
  result<skin<Dim, Real>> finish(Look look, Same is_same) {
    if (cutter_.has_room) cutter_.weld_corners();
    if constexpr (Dim == 2) {
      if (cutter_.has_room) cutter_.fix_t_junctions();
    }
    if (!cutter_.has_room || !add_triangles() || !claim_polygons()) return no_memory;
    if (polygon_of_triangle_.empty()) return mismatch;
    if (!adopt_polygons() || !add_influences() || !add_vertices(look, is_same)) return no_memory;
    data_.spacing = lattice_.spacing();
    return skin<Dim, Real>(std::move(data_));
  }

 private:
  static constexpr error mismatch{error_code::bad_value,
                                  "the region or mesh does not lie where the lattice does"};

  /// Fans out each polygon from a corner, or from its middle if it has corners in line. Until
  /// add_vertices, the indices name knots.
  bool add_triangles() {
    for (index s = 0; s < cutter_.polygons.size(); ++s) {
      const polygon<Dim>& each = cutter_.polygons[s];
      const std::span<const index> ring = cutter_.corners_of(each);
      const index hub = each.has_t_junctions ? cutter_.knots.size() : ring[0];
      if (each.has_t_junctions && !cutter_.knots.push(cutter_.middle_of(each))) return false;
      for (index i = 0; i < ring.size(); ++i) {
        const std::array triangle{hub, ring[i], ring[(i + 1) % ring.size()]};
        if (triangle[1] == hub || triangle[2] == hub || triangle[1] == triangle[2]) continue;
        if (!data_.indices.append(triangle) || !polygon_of_triangle_.push(s)) return false;
      }
    }
    return data_.corners_of_knot.build(cutter_.knots.size(), [&](auto add) {
      for (index i = 0; i < data_.indices.size(); ++i) add(data_.indices[i], i);
    });
  }

  /// A site's polygons that touch form a group. The nearest cell may be across a gap, so it claims
  /// a group only from within: in 2D by lying in it, in 3D by lying behind it.
  bool claim_polygons() {
    const buffer<polygon<Dim>>& polygons = cutter_.polygons;
    disjoint_sets touching(data_.memory);
    table<index> groups(data_.memory);
    if (!touching.reset(polygons.size()) || !owners_.assign(polygons.size(), no_index) ||
        !queue_.reserve(polygons.size())) {
      return false;
    }
    double volume = 0;  // Its sign tells which side of a mesh is behind.
    if constexpr (Dim == 3) {
      for (const polygon<Dim>& each : polygons) volume += volume_from({}, each);
      data_.is_inside_out = volume < 0;
    }
    for (index knot = 0; knot < cutter_.knots.size(); ++knot) {
      const std::span<const index> corners = data_.corners_of_knot[knot];
      for (index i = 0; i < corners.size(); ++i) {
        const index own = polygon_of_triangle_[corners[i] / 3];
        for (index earlier = i; earlier-- > 0;) {
          const index other = polygon_of_triangle_[corners[earlier] / 3];
          if (polygons[other].at != polygons[own].at) continue;
          touching.merge(own, other);
          break;
        }
      }
    }
    if (!groups.build(polygons.size(), [&](auto add) {
          for (index s = 0; s < polygons.size(); ++s) add(touching.root(s), s);
        })) {
      return false;
    }
    for (index root = 0; root < polygons.size(); ++root) {
      const index owner = groups[root].empty() ? no_index : owner_for(groups[root], volume);
      if (owner == no_index) continue;
      for (const index s : groups[root]) {
        owners_[s] = owner;
        queue_.push_reserved(s);
      }
    }
    return true;
  }

  /// Six times the signed volume of the cone from `apex` to a polygon.
  double volume_from(const point<Dim>& apex, const polygon<Dim>& each) const {
    const std::span<const index> ring = cutter_.corners_of(each);
    const auto arm = [&](index i) { return cutter_.knots[ring[i]] - apex; };
    double sum = 0;
    for (index i = 2; i < ring.size(); ++i) sum += dot(arm(0), cross(arm(i - 1), arm(i)));
    return sum;
  }

  bool contains(const polygon<Dim>& each, const point<Dim>& place) const {
    const std::span<const index> ring = cutter_.corners_of(each);
    for (index i = 0; i < ring.size(); ++i) {
      const point<Dim> from = cutter_.knots[ring[i]];
      const point<Dim> side = cutter_.knots[ring[(i + 1) % ring.size()]] - from;
      if (cross(side, place - from) < -cutter_.weld * length(side)) return false;
    }
    return true;
  }

  index owner_for(std::span<const index> group, double volume) const {
    const site_grid<Dim>& sites = cutter_.sites;
    const site<Dim> at = cutter_.polygons[group[0]].at;
    index best = no_index;
    // A face can lie beyond the space of the outermost cells, so in 3D neighbours may claim too.
    for (index direction = 0; direction <= (Dim == 3 ? 2 * sites.directions : 0); ++direction) {
      const index cell = cell_at_.find(direction == 0 ? at : at + sites.steps[direction - 1]);
      if (cell == no_index || !is_nearer(group[0], cell, best)) continue;
      double within = 0;
      for (const index s : group) {
        if constexpr (Dim == 2)
          within += contains(cutter_.polygons[s], places_[cell]) ? 1 : 0;
        else
          within += volume_from(places_[cell], cutter_.polygons[s]) * (volume < 0 ? -1 : 1);
      }
      if (within > 0) best = cell;
    }
    return best;
  }

  bool is_nearer(index s, index cell, index rival) const {
    if (rival == no_index || rival == cell) return rival != cell;
    const point<Dim> middle = cutter_.middle_of(cutter_.polygons[s]);
    return length(places_[cell] - middle) < length(places_[rival] - middle) - cutter_.weld;
  }

  /// Walks from cell to neighbour for as long as that comes nearer to a polygon. On the grid it
  /// stops once close, or it would follow the far side of a slit.
  index walk_towards(index s, index cell) const {
    const point<Dim> middle = cutter_.middle_of(cutter_.polygons[s]);
    for (index from = no_index; from != cell;) {
      from = cell;
      const bool is_free = lattice_.cells()[from].is_thin || length(places_[from] - middle) > 1.5;
      for (const index next : data_.cells[from].all_neighbours()) {
        if ((is_free || lattice_.cells()[next].is_thin) && is_nearer(s, next, cell)) cell = next;
      }
    }
    return cell;
  }

  /// Owners spread from polygon to touching polygon and along joints, so they never jump a gap. An
  /// island that has no cell rides on the nearest.
  bool adopt_polygons() {
    buffer<bool> claimed(data_.memory);
    buffer<index> offered(data_.memory);  // By knot: the last owner to spread through it.
    if (!claimed.resize(owners_.size()) || !offered.assign(cutter_.knots.size(), no_index))
      return false;
    for (const index s : queue_) {
      claimed[s] = true;
      owners_[s] = walk_towards(s, owners_[s]);
    }
    bool room = true;
    const auto offer = [&](index s, index cell) {
      if (claimed[s] || cell == owners_[s]) return;
      cell = walk_towards(s, cell);
      if (!is_nearer(s, cell, owners_[s])) return;
      owners_[s] = cell;
      room = room && queue_.push(s);
    };
    for (index head = 0, island = 0; island < owners_.size() && room;) {
      if (head < queue_.size()) {
        const index s = queue_[head++];
        for (const index knot : cutter_.corners_of(cutter_.polygons[s])) {
          if (std::exchange(offered[knot], owners_[s]) == owners_[s]) continue;
          for (const index corner : data_.corners_of_knot[knot])
            offer(polygon_of_triangle_[corner / 3], owners_[s]);
        }
      } else if (owners_[island] == no_index) {
        const point<Dim> middle = cutter_.middle_of(cutter_.polygons[island]);
        const auto* nearest =
            std::min_element(places_.begin(), places_.end(), [&](const auto& a, const auto& b) {
              return dot(a - middle, a - middle) < dot(b - middle, b - middle);
            });
        offer(island, static_cast<index>(nearest - places_.begin()));
      } else {
        ++island;
      }
    }
    for (const index s : polygon_of_triangle_)
      room = room && data_.owners.push(owners_[s]) &&
             (Dim == 2 || data_.triangle_sources.push(cutter_.polygons[s].source));
    return room;
  }

  /// Binds a knot to the owners of its corners and to their neighbours, by a weight that falls
  /// smoothly to nothing for a cell about a spacing further off than the nearest.
  bool add_influences() {
    buffer<influence<Real>>& influences = data_.influences;
    const auto simplices =
        lattice_.simplices().first(data_.capped ? lattice_.simplices().size() : 0);
    table<index> owners(data_.memory);
    bool room = data_.first_influence.push(0) && owners.build(cutter_.knots.size(), [&](auto add) {
      for (index i = 0; i < data_.indices.size(); ++i) add(data_.indices[i], data_.owners[i / 3]);
      const std::span<const index> centres = cutter_.corners.view().last(simplices.size());
      for (index i = 0; i < simplices.size(); ++i) {
        for (const index cell : simplices[i]) add(centres[i], cell);
      }
    });
    for (index knot = 0; knot < cutter_.knots.size() && room; ++knot) {
      const index first = influences.size();
      const auto distance_squared = [&](index cell) {
        const point<Dim> gap = places_[cell] - cutter_.knots[knot];
        return dot(gap, gap);
      };
      const auto add = [&](index cell) {
        const auto is_cell = [&](const influence<Real>& each) { return each.cell == cell; };
        if (std::none_of(influences.begin() + first, influences.end(), is_cell))
          room = room && influences.push({cell});
      };
      for (const index cell : owners[knot]) add(cell);
      const index owners_end = influences.size();
      double nearest = 1e30;
      for (index i = first; i < owners_end; ++i) {
        influences[i].is_owner = true;
        nearest = minimum(nearest, distance_squared(influences[i].cell));
      }
      const auto share = [&](index cell) { return 1 - (distance_squared(cell) - nearest) / 0.95; };
      for (index i = first; i < owners_end; ++i) {
        for (const index other : data_.cells[influences[i].cell].all_neighbours()) {
          if (share(other) > 0) add(other);
        }
        if (i > first) each_cell_between(influences[first].cell, influences[i].cell, add);
      }
      for (index i = first; i < influences.size(); ++i) {
        // Never zero: after a tear, any owner may be all that a corner has.
        influences[i].weight = static_cast<Real>(squared(maximum(share(influences[i].cell), 0.01)));
      }
      room = room && data_.first_influence.push(influences.size()) &&
             data_.knots.push(
                 vec_cast<Real>(cutter_.knots[knot] * static_cast<double>(lattice_.spacing())));
    }
    return room && data_.knots_of_cell.build(places_.size(), [&](auto add) {
      for (index knot = 0; knot < cutter_.knots.size(); ++knot) {
        for (index i = data_.first_influence[knot]; i < data_.first_influence[knot + 1]; ++i) {
          add(influences[i].cell, knot);
        }
      }
    });
  }

  /// The cells on a shortest path from `a` to `b`, if there is a short one. Owners that meet need
  /// not be neighbours, and it is these that hold their corners together.
  template <class Visit>
  void each_cell_between(index a, index b, Visit visit) const {
    if (data_.cells[a].bit_of(b) != 0) return;
    struct footstep {
      index cell;
      index previous;
    };
    std::array<footstep, 256> trail;
    trail[0] = {a, 0};
    for (index head = 0, count = 1; head < count; ++head) {
      for (const index next : data_.cells[trail[head].cell].all_neighbours()) {
        if (next == b) {
          for (index i = head; i != 0; i = trail[i].previous) visit(trail[i].cell);
          return;
        }
        const auto is_next = [&](const footstep& step) { return step.cell == next; };
        if (count < trail.size() && std::none_of(trail.begin(), trail.begin() + count, is_next)) {
          trail[count++] = {next, head};
        }
      }
    }
  }

  /// The corners of a knot share a vertex unless they look different, as at a crease or a seam.
  template <class Look, class Same>
  bool add_vertices(Look look, Same is_same) {
    constexpr index memory = 32;  // Searches go no further back, for the hub of a fan.
    buffer<vertex_look<Dim>> looks(data_.memory);
    for (index knot = 0; knot < cutter_.knots.size(); ++knot) {
      const index first = looks.size();
      const std::span<const index> corners = data_.corners_of_knot[knot];
      for (const index& corner : corners) {
        const vertex_look<Dim> own =
            look(cutter_.polygons[polygon_of_triangle_[corner / 3]], cutter_.knots[knot]);
        index vertex = looks.size() - minimum(looks.size() - first, memory);
        while (vertex < looks.size() && (length(looks[vertex].uv - own.uv) > 1e-5 ||
                                         length(looks[vertex].normal - own.normal) > 1e-3 ||
                                         !is_same(looks[vertex].source, own.source))) {
          ++vertex;
        }
        if (vertex == looks.size() && !(looks.push(own) && data_.whole_knots.push(knot)))
          return false;
        data_.indices[corner] = vertex;
        // Tears can give each owner its own copy of the vertex, and no more.
        if (std::none_of(&corner - minimum(static_cast<index>(&corner - corners.data()), memory),
                         &corner, [&](index earlier) {
                           return data_.indices[earlier] == vertex &&
                                  data_.owners[earlier / 3] == data_.owners[corner / 3];
                         })) {
          ++data_.vertex_limit;
        }
      }
    }
    data_.whole_vertex_count = looks.size();
    bool room = data_.whole_indices.append(data_.indices.view()) &&
                data_.uses.resize(places_.size()) && data_.centres.resize(places_.size()) &&
                data_.frames.resize(places_.size()) && data_.whole_uvs.resize(looks.size());
    data_.each_vertex_array([&](auto& array) {
      room = room && array.reserve(data_.vertex_limit) && array.resize(looks.size());
    });
    for (index i = 0; i < looks.size() && room; ++i) {
      data_.positions[i] = data_.knots[data_.whole_knots[i]];
      data_.whole_uvs[i] = vec_cast<Real>(looks[i].uv);
      if constexpr (Dim == 3) {
        data_.normals[i] = data_.rest_normals[i] = vec_cast<Real>(looks[i].normal);
        data_.sources[i] = {looks[i].source.triangle, vec_cast<Real>(looks[i].source.weights)};
      }
    }
    return room;
  }

  const lattice<Dim, Real>& lattice_;
  polygon_cutter<Dim> cutter_;
  skin_data<Dim, Real> data_;
  buffer<point<Dim>> places_{data_.memory};       ///< Of cells.
  sparse_grid<Dim, bool> cell_at_{data_.memory};  ///< Numbered as the cells are.
  buffer<index> owners_{data_.memory};            ///< By polygon.
  buffer<index> queue_{data_.memory};             ///< Polygons whose owners have yet to spread.
  buffer<index> polygon_of_triangle_{data_.memory};
};

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling

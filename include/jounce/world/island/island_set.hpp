/// \file
/// Islands: the sets of awake things that touch or are joined. Each has its own substep count and
/// energy balance, and sleeps as one. Islands with the same count are packed into groups, which
/// threads solve.
#pragma once

#include <algorithm>

#include <jounce/core/disjoint_sets.hpp>
#include <jounce/solver/contact_point.hpp>
#include <jounce/world/joints/standalone_joints.hpp>
#include <jounce/world/vehicle/batch.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Indices into the pools of each kind, and into the step's contacts.
struct island_members {
  std::span<const index> instances;
  std::span<const index> patches;
  std::span<const index> rigids;
  std::span<const index> proxies;
  std::span<const index> joints;
  std::span<const index> vehicles;
  std::span<const index> contacts;
};

template <class Real>
struct island {
  index leader = 0;       ///< The lowest of its nodes.
  std::size_t cost = 0;   ///< About how many rows it has.
  Real substep_rate = 0;  ///< The most that any member needs.
  int substeps = 0;
  index group = 0;
};

/// A run of islands, which takes all its substeps while it is in the cache.
struct island_group {
  index first = 0;
  index end = 0;
  int substeps = 0;
  std::size_t cost = 0;
};

/// The cost up to which islands are packed into one group, to fill lanes. One with soft bodies has
/// a group to itself, so that the passes which it needs change no other.
inline constexpr std::size_t group_cost = 8192;

/// The nodes are the lattice instances, then the rigid bodies, then the proxies. What is fixed
/// belongs to no island and joins none, unless it has wheels.
template <int Dim, class Real>
class island_set {
 public:
  using manager = body_manager<Dim, Real>;

  buffer<island<Real>> all;  ///< By rising substep count.
  buffer<island_group> groups;

  explicit island_set(const allocator& memory)
      : all(memory),
        groups(memory),
        sets_(memory),
        numbers_(memory),
        instances_(memory),
        patches_(memory),
        rigids_(memory),
        proxies_(memory),
        joints_(memory),
        vehicles_(memory),
        contacts_(memory) {}

  /// False if out of memory.
  [[nodiscard]] bool build(const manager& bodies, const standalone_joint_set<Dim, Real>& joints,
                           vehicle_set<Dim, Real>& vehicles,
                           const buffer<contact_point<Dim, Real>>& contacts,
                           const world_settings<Dim, Real>& settings, Real step) {
    if (!mark_members(bodies)) return false;
    link_members(bodies, joints, vehicles, contacts);
    if (!number_islands()) return false;
    measure_islands(bodies, joints, vehicles, contacts, settings.max_substep_rate);
    sort_islands(settings, step);
    return list_members(bodies, joints, vehicles, contacts) && pack_groups();
  }

  [[nodiscard]] island_members members_of(index island) const {
    return members(island, island + 1);
  }
  [[nodiscard]] island_members members_of(const island_group& group) const {
    return members(group.first, group.end);
  }
  [[nodiscard]] island_members all_members() const { return members(0, all.size()); }

  /// no_index if nothing at either end can move.
  [[nodiscard]] index island_of(const manager& bodies, const link<Real>& joint) const {
    const auto if_movable = [&](index slot) {
      return bodies.is_own_dynamic(slot) || bodies.inverse_mass(slot) > 0 ? island_of(bodies, slot)
                                                                          : no_index;
    };
    return minimum(if_movable(joint.a), if_movable(joint.b));
  }

 private:
  using kind = slot_owner::kind;

  [[nodiscard]] island_members members(index first, index end) const {
    return {instances_.between(first, end), patches_.between(first, end),
            rigids_.between(first, end),    proxies_.between(first, end),
            joints_.between(first, end),    vehicles_.between(first, end),
            contacts_.between(first, end)};
  }

  /// no_index if it is no member.
  [[nodiscard]] JOUNCE_INLINE index node_of(const manager& bodies, index slot) const {
    const slot_owner owner = bodies.whole_of(slot);
    if (owner.is == kind::nothing) return no_index;
    const index node = owner.at + (owner.is == kind::cell    ? 0
                                   : owner.is == kind::rigid ? first_rigid_
                                                             : first_proxy_);
    return numbers_[node] == no_index ? no_index : node;
  }
  [[nodiscard]] JOUNCE_INLINE index island_of(const manager& bodies, index slot) const {
    const index node = slot == no_index ? no_index : node_of(bodies, slot);
    return node == no_index ? no_index : numbers_[node];
  }
  [[nodiscard]] JOUNCE_INLINE index island_of(const manager& bodies,
                                              const contact_point<Dim, Real>& p) const {
    const index first = island_of(bodies, p.b);
    return first != no_index ? first : island_of(bodies, p.a);
  }

  bool mark_members(const manager& bodies) {
    first_rigid_ = bodies.soft_bodies.instances.extent();
    first_proxy_ = first_rigid_ + bodies.rigids.extent();
    const index nodes = first_proxy_ + bodies.hosts.all.extent();
    if (!sets_.reset(nodes) || !numbers_.assign(nodes, no_index)) return false;
    const auto has_wheels = [&](body_id id) {
      return id && !bodies.handles[id.index].vehicles.empty();
    };
    bodies.soft_bodies.instances.each([&](index at, const lattice_instance<Dim, Real>& soft) {
      if (!soft.sleep.asleep()) numbers_[at] = 0;
    });
    bodies.rigids.each([&](index at, const rigid_body<Dim, Real>& body) {
      // One that has just been stopped takes one more step, to clear its travel.
      const bool is_member = body.is_dynamic() ? !body.sleep.asleep()
                                               : is_nonzero(bodies.velocity(body.slot)) ||
                                                     is_nonzero(bodies.travels[body.slot].value) ||
                                                     has_wheels(body.handle);
      if (is_member) numbers_[first_rigid_ + at] = 0;
    });
    bodies.hosts.all.each([&](index at, const host_proxy<Dim, Real>& proxy) {
      if (proxy.fresh && (proxy.is_dynamic() || proxy.is_moving() || has_wheels(proxy.handle)))
        numbers_[first_proxy_ + at] = 0;
    });
    return true;
  }

  void link_members(const manager& bodies, const standalone_joint_set<Dim, Real>& joints,
                    vehicle_set<Dim, Real>& vehicles,
                    const buffer<contact_point<Dim, Real>>& contacts) {
    const auto join = [&](index slot_a, index slot_b) {
      const index a = node_of(bodies, slot_a);
      const index b = a == no_index ? no_index : node_of(bodies, slot_b);
      if (b != no_index) sets_.merge(a, b);
    };
    for (const contact_point<Dim, Real>& p : contacts) join(p.a, p.b);
    joints.all.each([&](index at, const standalone_joint<Dim, Real>&) {
      join(joints.rows.links[at].a, joints.rows.links[at].b);
    });
    vehicles.all.each([&](index, vehicle<Dim, Real>& v) {
      v.each_wheel([&](const wheel<Dim, Real>& w) {
        if (w.now.ground) join(w.now.ground.slot, w.now.slot);
        if (w.now.wall) join(w.now.wall.slot, w.now.slot);
      });
    });
  }

  bool number_islands() {
    all.clear();
    for (index node = 0; node < numbers_.size(); ++node) {
      if (numbers_[node] == no_index) continue;
      const index leader = sets_.root(node);
      if (leader == node && !all.push({.leader = node})) return false;
      numbers_[node] = leader == node ? all.size() - 1 : numbers_[leader];
      all[numbers_[node]].cost += 4;
    }
    return true;
  }

  void measure_islands(const manager& bodies, const standalone_joint_set<Dim, Real>& joints,
                       const vehicle_set<Dim, Real>& vehicles,
                       const buffer<contact_point<Dim, Real>>& contacts, Real most_rate) {
    const auto count = [&](index number, index rows, Real substep_rate) {
      if (number == no_index) return;
      all[number].cost += rows;
      all[number].substep_rate = maximum(all[number].substep_rate, substep_rate);
    };
    bodies.soft_bodies.instances.each([&](index at, const lattice_instance<Dim, Real>& soft) {
      count(numbers_[at], soft.joints.links.size(),
            soft.frames.is_carried() ? 0 : soft.wanted_substep_rate(most_rate));
    });
    joints.all.each([&](index at, const standalone_joint<Dim, Real>& joint) {
      count(island_of(bodies, joints.rows.links[at]), 2, joint.substep_rate);
    });
    vehicles.all.each([&](index, const vehicle<Dim, Real>& v) {
      count(island_of(bodies, v.active_slot()), 16 * v.wheels.size(), 0);
    });
    for (const contact_point<Dim, Real>& p : contacts) count(island_of(bodies, p), 2, 0);
  }

  void sort_islands(const world_settings<Dim, Real>& settings, Real step) {
    for (island<Real>& each : all)
      each.substeps = count_substeps(settings, each.substep_rate, step);
    const auto before = [](const island<Real>& a, const island<Real>& b) {
      return a.substeps != b.substeps ? a.substeps < b.substeps : a.leader < b.leader;
    };
    if (std::is_sorted(all.begin(), all.end(), before)) return;
    std::sort(all.begin(), all.end(), before);
    for (index number = 0; number < all.size(); ++number) numbers_[all[number].leader] = number;
    for (index node = 0; node < numbers_.size(); ++node) {
      if (numbers_[node] != no_index) numbers_[node] = numbers_[sets_.root(node)];
    }
  }

  bool list_members(const manager& bodies, const standalone_joint_set<Dim, Real>& joints,
                    const vehicle_set<Dim, Real>& vehicles,
                    const buffer<contact_point<Dim, Real>>& contacts) {
    const auto list = [&](table<index>& members, index count, auto island_at) {
      return members.build(all.size(), [&](auto add) {
        for (index at = 0; at < count; ++at) {
          if (const index number = island_at(at); number != no_index) add(number, at);
        }
      });
    };
    return list(instances_, first_rigid_, [&](index at) { return numbers_[at]; }) &&
           list(rigids_, bodies.rigids.extent(),
                [&](index at) { return numbers_[first_rigid_ + at]; }) &&
           list(proxies_, bodies.hosts.all.extent(),
                [&](index at) { return numbers_[first_proxy_ + at]; }) &&
           list(patches_, bodies.patches.extent(),
                [&](index at) {
                  return bodies.patches.alive(at) ? numbers_[bodies.patches[at].instance]
                                                  : no_index;
                }) &&
           list(joints_, joints.all.extent(),
                [&](index at) {
                  return joints.all.alive(at) ? island_of(bodies, joints.rows.links[at]) : no_index;
                }) &&
           list(vehicles_, vehicles.all.extent(),
                [&](index at) { return island_of(bodies, vehicles.all[at].active_slot()); }) &&
           list(contacts_, contacts.size(),
                [&](index at) { return island_of(bodies, contacts[at]); });
  }

  bool pack_groups() {
    groups.clear();
    for (index number = 0; number < all.size(); ++number) {
      island<Real>& each = all[number];
      const bool fits = !groups.empty() && groups.back().substeps == each.substeps &&
                        groups.back().cost + each.cost <= group_cost &&
                        instances_.between(groups.back().first, number + 1).empty();
      if (!fits && !groups.push({number, number, each.substeps})) return false;
      each.group = groups.size() - 1;
      groups.back().cost += each.cost;
      ++groups.back().end;
    }
    return true;
  }

  disjoint_sets sets_;
  buffer<index> numbers_;  ///< By node: its island, or no_index.
  index first_rigid_ = 0;
  index first_proxy_ = 0;
  table<index> instances_;
  table<index> patches_;
  table<index> rigids_;
  table<index> proxies_;
  table<index> joints_;
  table<index> vehicles_;
  table<index> contacts_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail

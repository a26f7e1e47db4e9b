// A backend with the mistake that a macro names. explain.cmake reads what the compiler says.
#include <jounce/jounce.hpp>

struct flawed {
#ifndef WITHOUT_read
  std::optional<jounce::host_body<2, float>> read(jounce::host_id body);
#endif
#ifdef MISTYPED_cast
  bool cast(const jounce::cast_query<2, float>& query);
#else
  std::optional<jounce::cast_hit<2, float>> cast(const jounce::cast_query<2, float>& query);
#endif
#ifndef WITHOUT_apply
  void apply(jounce::host_id body, jounce::vec2 force, float torque);
#endif
#ifdef MISTYPED_contacts
  void contacts(const jounce::contact_query<2, float>& query);
#endif
};

void use(jounce::world<2, float, flawed>& world) {
  if (world.add_host_body(1)) world.step(0.01f);
}

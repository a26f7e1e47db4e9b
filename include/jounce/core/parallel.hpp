/// \file
/// How a world borrows threads from your job system. It starts none of its own.
#pragma once

#include <cstdint>

#include <jounce/core/config.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Work on a range of items. Separate ranges may run at the same time.
class job {
 public:
  template <class Work>
  explicit job(const Work* work)
      : work_(work), run_([](const void* erased, std::uint32_t begin, std::uint32_t end) {
          for (std::uint32_t item = begin; item < end; ++item)
            (*static_cast<const Work*>(erased))(item);
        }) {}

  void operator()(std::uint32_t begin, std::uint32_t end) const { run_(work_, begin, end); }

 private:
  const void* work_;
  void (*run_)(const void* work, std::uint32_t begin, std::uint32_t end);
};

/// `run` must call `work(begin, end)` over ranges that cover [0, count) once, on any threads, and
/// return when all are done. Results do not depend on how it divides them. The backend and the
/// allocator are only ever called from the thread that calls world::step.
struct parallel_for {
  void (*run)(void* context, std::uint32_t count, job work) = nullptr;  ///< Null: no threads.
  void* context = nullptr;
};

namespace detail {

/// Calls `work(item)` for each item below `count`.
template <class Work>
void share_out(const parallel_for& threads, std::uint32_t count, const Work& work) {
  if (threads.run == nullptr || count < 2)
    job{&work}(0, count);
  else
    threads.run(threads.context, count, job{&work});
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA

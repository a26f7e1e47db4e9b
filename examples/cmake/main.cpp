// The program that each way of depending on Jounce builds.
#include <jounce/jounce.hpp>

int main() {
  return length(jounce::vec2{3, 4}) == 5 ? 0 : 1;
}

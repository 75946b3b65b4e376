/** C that makes a compiler emit a jump table, pools, strings, floats, and calls of every linkage. */
export const mixedProgram = `
  extern int outside(int), table[100];
  static int hidden[3] = {1, 2, 3};
  int (*hook)(int) = outside;
  __attribute__((noinline)) static int local(int x) { return hidden[x]++ * 123456789; }
  __attribute__((weak)) const char *name(int x) { return x ? "yes" : "no"; }
  float scaled(float x, double y) { return x * 3.14159f + y; }
  int choose(int x, int y) {
    switch (x) {
      case 0: return outside(y) + 1;
      case 1: return local(y) - 7;
      case 2: return table[y] ^ y;
      case 3: return *name(y);
      case 4: return y * y + 300;
      case 5: return hook(y) << 3;
      case 6: return local(y + 1) / 3;
      case 7: return y > 5 ? y : -y;
    }
    return 0;
  }
`;

/** C++ that brings section groups, a constructor table and thread-local data. */
export const templateProgram = `
  struct Shape { virtual int sides() const { return 0; } };
  template <int N> struct Polygon : Shape { int sides() const override { return N; } };
  int outside(const Shape &);
  static int first = outside(Polygon<3>());
  thread_local int count;
  int all() { return first + outside(Polygon<4>()) + count++; }
`;

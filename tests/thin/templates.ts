/** A C++ program whose files instantiate the same templates, each for a type of its own. */

const HEADER = `
#include <algorithm>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t next_random();
void report(const char *what, uint32_t value);

template <class T> class Vector {
  T *items = nullptr;
  unsigned count = 0, capacity = 0;
  void grow() {
    unsigned wanted = capacity ? 2 * capacity : 4;
    T *larger = static_cast<T *>(malloc(wanted * sizeof(T)));
    if (!larger) abort();
    for (unsigned at = 0; at < count; at++) larger[at] = items[at];
    free(items);
    items = larger;
    capacity = wanted;
  }
public:
  ~Vector() { free(items); }
  T *begin() { return items; }
  T *end() { return items + count; }
  unsigned size() const { return count; }
  void push(const T &item) {
    if (count == capacity) grow();
    items[count++] = item;
  }
  void erase(unsigned position) {
    for (unsigned at = position; at + 1 < count; at++) items[at] = items[at + 1];
    count--;
  }
};

template <class Key, class Value> class Tree {
  struct Node { Node *left, *right; int height; Key key; Value value; };
  Node *root = nullptr;
  static int height(Node *node) { return node ? node->height : 0; }
  static void update(Node *node) { node->height = 1 + std::max(height(node->left), height(node->right)); }
  static Node *turnRight(Node *node) {
    Node *top = node->left;
    node->left = top->right;
    top->right = node;
    update(node);
    update(top);
    return top;
  }
  static Node *turnLeft(Node *node) {
    Node *top = node->right;
    node->right = top->left;
    top->left = node;
    update(node);
    update(top);
    return top;
  }
  static Node *balance(Node *node) {
    update(node);
    int lean = height(node->left) - height(node->right);
    if (lean > 1) {
      if (height(node->left->left) < height(node->left->right)) node->left = turnLeft(node->left);
      return turnRight(node);
    }
    if (lean < -1) {
      if (height(node->right->right) < height(node->right->left)) node->right = turnRight(node->right);
      return turnLeft(node);
    }
    return node;
  }
  static Node *insert(Node *node, const Key &key, const Value &value) {
    if (!node) {
      node = static_cast<Node *>(malloc(sizeof(Node)));
      *node = Node{nullptr, nullptr, 1, key, value};
      return node;
    }
    if (key < node->key) node->left = insert(node->left, key, value);
    else if (node->key < key) node->right = insert(node->right, key, value);
    else node->value = value;
    return balance(node);
  }
  static void destroy(Node *node) {
    if (!node) return;
    destroy(node->left);
    destroy(node->right);
    free(node);
  }
public:
  ~Tree() { destroy(root); }
  void put(const Key &key, const Value &value) { root = insert(root, key, value); }
  Value *get(const Key &key) {
    Node *node = root;
    while (node && (key < node->key || node->key < key)) node = key < node->key ? node->left : node->right;
    return node ? &node->value : nullptr;
  }
  int depth() { return height(root); }
};

template <class T, unsigned N> class Ring {
  unsigned head = 0, count = 0;
  T items[N];
public:
  bool put(const T &item) {
    if (count == N) return false;
    items[(head + count++) & (N - 1)] = item;
    return true;
  }
  bool take(T &item) {
    if (count == 0) return false;
    item = items[head];
    head = (head + 1) & (N - 1);
    count--;
    return true;
  }
};

template <class T> void fill(Vector<T> &list, unsigned count) {
  while (list.size() < count) list.push(T::make(next_random()));
}

template <class T> uint32_t digest(Vector<T> &list) {
  uint32_t hash = 17;
  for (const T &item : list) hash = hash * 31 + item.hash();
  return hash;
}
`;

const keyTypes = ["int32_t", "uint32_t", "int16_t", "uint8_t", "int32_t", "uint16_t"];
const uses = [
  (type: string) => `
  std::sort(list.begin(), list.end());
  report("sorted", digest(list));
  report("bound", std::lower_bound(list.begin(), list.end(), ${type}::make(77777)) - list.begin());`,
  (type: string, at: number) => `
  Tree<${type}, unsigned> tree;
  for (unsigned at = 0; at < list.size(); at++) tree.put(list.begin()[at], at + ${at});
  report("tree", *tree.get(list.begin()[3]) + tree.depth());`,
  (type: string, at: number) => `
  Ring<${type}, ${4 << (at % 3)}> ring;
  ${type} item;
  for (const ${type} &each : list)
    if (!ring.put(each) && ring.take(item)) report("ring", item.hash() + ring.put(each));`,
  (type: string, at: number) => `
  list.erase(std::find(list.begin(), list.end(), list.begin()[${at % 7}]) - list.begin());
  report("all", std::all_of(list.begin(), list.end(), [](const ${type} &each) { return each.key != ${at}; }));`,
  () => `
  std::make_heap(list.begin(), list.end());
  std::pop_heap(list.begin(), list.end());
  report("heap", digest(list));`,
];

function partSource(at: number): string {
  const type = `Item${at}`;
  const extras = Array.from({ length: at % 4 }, (_, field) => field);
  return `${HEADER}
struct ${type} {
  ${keyTypes[at % keyTypes.length]} key;
  ${extras.map((field) => `uint32_t extra${field};`).join(" ")}
  static ${type} make(uint32_t seed) {
    ${type} made;
    made.key = seed >> ${8 + (at % 5)};
    ${extras.map((field) => `made.extra${field} = seed * ${3 + 2 * field};`).join(" ")}
    return made;
  }
  uint32_t hash() const { return key${extras.map((field) => ` ^ extra${field}`).join("")}; }
  bool operator<(const ${type} &other) const { return key < other.key; }
  bool operator==(const ${type} &other) const { return key == other.key; }
};

void part${at}() {
  Vector<${type}> list;
  fill(list, ${20 + at});
  ${uses.map((use, which) => ((at + 2 * which) % 5 < 3 ? use(type, at) : "")).join("")}
  report("part ${at}", digest(list));
}
`;
}

/** The sources, by name; the last has `main`. A part's number decides its type and which templates it uses. */
export function templateProgram(parts: readonly number[]): Map<string, string> {
  const main = `${HEADER}
uint32_t next_random() {
  static uint32_t state = 1;
  return state = state * 1664525 + 1013904223;
}
void report(const char *what, uint32_t value) { printf("%s %u\\n", what, unsigned(value)); }
${parts.map((at) => `void part${at}();`).join("\n")}
int main() { ${parts.map((at) => `part${at}();`).join(" ")} }
`;
  return new Map([...parts.map((at) => [`part${at}`, partSource(at)] as const), ["main", main]]);
}

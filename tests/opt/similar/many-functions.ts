/** `count` similar functions: a third identical, a third that differ in constants, a third with a step of their own. */
export function manyFunctions(count: number): string {
  const operations = ["add", "sub", "xor", "or", "mul"];
  const functions = Array.from({ length: count }, (_, at) => {
    const steps =
      at % 3 < 2 ? [0, 0, 0, 0] : [3, 15, 75, 375].map((scale) => Math.floor(at / scale) % operations.length);
    return `define i32 @f${at}(i32 %x, ptr %p) {
  %a = load i32, ptr %p
  %v0 = mul i32 %a, ${at % 3 === 0 ? 77 : at}
  call void @put(i32 %v0, ptr %p)
${steps.map((step, row) => `  %v${row + 1} = ${operations[step]} i32 %v${row}, %x`).join("\n")}
  %small = icmp ult i32 %v4, 100
  br i1 %small, label %store, label %out
store:
  store i32 %v4, ptr %p
  call void @put(i32 %x, ptr %p)
  br label %out
out:
  ret i32 %v4
}`;
  });
  return `declare void @put(i32, ptr)\n${functions.join("\n")}\n`;
}

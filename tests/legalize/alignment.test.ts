import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { runProgram } from "../support/programs.js";

const overstated = `
@packed = global [16 x i8] c"abcdefghijklmnop", align 4
define i32 @main() {
  store i64 0, ptr getelementptr (i8, ptr @packed, i32 5), align 8
  %last = load volatile i8, ptr getelementptr (i8, ptr @packed, i32 12)
  %next = load volatile i8, ptr getelementptr (i8, ptr @packed, i32 13)
  %sum = add i8 %last, %next
  %status = zext i8 %sum to i32
  ret i32 %status
}`;

for (const machine of [m0, m4]) {
  test(`an alignment that the object disproves is not believed on ${machine.name}`, (t) => {
    t.is(runProgram(overstated, machine).status, "n".charCodeAt(0));
  });
}

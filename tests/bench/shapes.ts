/** Modules that grow in one way each. Constants come from a hash, so that nothing repeats unless it is meant to. */
import { mix } from "../../src/support/hash.js";

type Shape = (count: number) => string;

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
const noise = (index: number, limit: number): number => (mix(mix(index, 1), 2) >>> 0) % limit;
const operation = (index: number): string => ["add", "xor", "mul", "sub"][noise(index, 4)];
const ATTRIBUTES = "minsize optsize nounwind";
const define = (body: string, debug = ""): string =>
  `declare i32 @use(i32)\ndefine i32 @f(i32 %v0, ptr %p) ${ATTRIBUTES} ${debug} {\nentry:\n${body}\n}\n`;
const commas = (text: string): string => text.replaceAll("\n", ", ");

const smallFunction = (index: number, variety: number, linkage = "", callee = "use"): string => `
define ${linkage} i32 @f${index}(i32 %x) unnamed_addr ${ATTRIBUTES} {
  %y = call i32 @${callee}(i32 %x)
  %z = ${operation(variety)} i32 %y, ${noise(variety + 7, 100_000)}
  ret i32 %z
}`;

const switchOver = (count: number, value: (index: number) => number, arm: (index: number) => string): string =>
  define(`switch i32 %v0, label %join [\n${lines(count, (at) => `i32 ${value(at)}, label %b${at}`)}\n]
${lines(count, (at) => `b${at}:\n${arm(at)}\nbr label %join`)}
join:
%r = phi i32 [0, %entry], ${commas(lines(count, (at) => `[%r${at}, %b${at}]`))}
ret i32 %r`);

const withDebugInformation = (body: string, nodes: string): string => `${define(body, "!dbg !3")}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{!10}
${nodes}`;

/** More of the same, side by side. */
export const wideShapes: Readonly<Record<string, Shape>> = {
  functions: (count) => `declare i32 @use(i32)\n${lines(count, (at) => smallFunction(at, at))}`,
  "identical functions": (count) => `declare i32 @use(i32)\n${lines(count, (at) => smallFunction(at, 0))}`,
  blocks: (count) =>
    define(`br label %b0\n${lines(
      count / 2,
      (at) => `b${at}:
%c${at} = icmp ult i32 %v${at}, ${1 + noise(at, 250)}
br i1 %c${at}, label %t${at}, label %b${at + 1}
t${at}:
%r${at} = call i32 @use(i32 ${noise(at, 999)})
br label %b${at + 1}`,
    ).replace(
      /^b([1-9]\d*):/gm,
      (label, at) => `${label}\n%v${at} = phi i32 [%v${at - 1}, %b${at - 1}], [%r${at - 1}, %t${at - 1}]`,
    )}
b${count / 2}:\nret i32 0`),
  "blocks with one exit": (count) =>
    define(`br label %b0\n${lines(
      count,
      (at) => `b${at}:
%r${at} = call i32 @use(i32 %v0)
%c${at} = icmp eq i32 %r${at}, ${noise(at, 250)}
br i1 %c${at}, label %join, label %b${at + 1}`,
    )}
b${count}:\nbr label %join
join:\n%r = phi i32 ${commas(lines(count + 1, (at) => `[${noise(at, 5000)}, %b${at}]`))}\nret i32 %r`),
  loops: (count) =>
    define(
      `br label %b0\nb0:\nbr label %b1\n${lines(
        count / 2,
        (at) => `b${at + 1}:
%i${at} = phi i32 [0, %b${at}], [%n${at}, %b${at + 1}]
store volatile i32 %i${at}, ptr %p
%n${at} = add i32 %i${at}, 1
%c${at} = icmp ult i32 %n${at}, ${2 + noise(at, 250)}
br i1 %c${at}, label %b${at + 1}, label %b${at + 2}`,
      )}\nb${count / 2 + 1}:\nret i32 0`,
    ),
  instructions: (count) =>
    define(
      `${lines(count, (at) => {
        const address = `%a${at} = getelementptr i32, ptr %p, i32 ${noise(at, 900)}`;
        if (at % 4 === 0) return `${address}\n%v${at + 1} = load i32, ptr %a${at}`;
        const value = `%v${at + 1} = ${operation(at)} i32 %v${at}, %v${Math.max(0, at - 1 - noise(at, 5))}`;
        return at % 4 === 3 ? `${value}\n${address}\nstore i32 %v${at + 1}, ptr %a${at}` : value;
      })}\nret i32 %v${count}`,
    ),
  "dense switch cases": (count) =>
    switchOver(
      count,
      (at) => at,
      (at) => `%r${at} = call i32 @use(i32 ${noise(at, 99_999)})`,
    ),
  "sparse switch cases": (count) =>
    switchOver(
      count,
      (at) => 1000 * at + noise(at, 1000),
      (at) => `%r${at} = ${operation(at)} i32 %v0, ${noise(at, 250)}`,
    ),
  "live values": (count) =>
    define(`${lines(count, (at) => `%l${at} = load volatile i32, ptr %p`)}
${lines(count, (at) => `store volatile i32 %l${(at * 7) % count}, ptr %p`)}\nret i32 0`),
  initialiser: (count) =>
    `@table = constant [${10 * count} x { i32, ptr }] [${commas(lines(10 * count, (at) => `{ i32, ptr } { i32 ${noise(at, 1e9)}, ptr @f }`))}]\n${define("ret i32 0")}`,
  variables: (count) =>
    `${lines(count, (at) => `@g${at} = internal ${at % 2 ? "global" : "unnamed_addr constant"} [2 x i32] [i32 ${noise(at, 1e9)}, i32 1]`)}
declare void @take(ptr)\n${define(`${lines(count, (at) => `call void @take(ptr @g${at})`)}\nret i32 0`)}`,
  "debug metadata": (count) =>
    withDebugInformation(
      `${lines(count, (at) => `store volatile i32 ${noise(at, 250)}, ptr %p, !dbg !${20 + 2 * at}`)}\nret i32 0`,
      `!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)\n${lines(
        count,
        (at) => `!${20 + 2 * at} = !DILocation(line: ${at + 1}, column: 3, scope: !${21 + 2 * at})
!${21 + 2 * at} = distinct !DILexicalBlock(scope: !3, file: !1, line: ${at + 1})`,
      )}`,
    ),
};

/** Chains, each link of which leads to the next. */
export const deepShapes: Readonly<Record<string, Shape>> = {
  "chain of jumps": (count) =>
    define(
      `br label %b0\n${lines(count, (at) => `b${count - 1 - at}:\nbr label %b${count - at}`)}\nb${count}:\nret i32 %v0`,
    ),
  "nested branches": (count) =>
    define(
      `br label %b0\n${lines(
        count / 2,
        (at) => `b${at}:
%v${at + 1} = load volatile i1, ptr %p
br i1 %v${at + 1}, label %b${at + 1}, label %j${at}
j${at}:
store volatile i8 ${noise(at, 128)}, ptr %p
br label %${at ? `j${at - 1}` : "done"}`,
      )}\nb${count / 2}:\nbr label %j${count / 2 - 1}\ndone:\nret i32 0`,
    ),
  "chain of values": (count) =>
    define(
      `${lines(count, (at) => `%v${at + 1} = ${["xor", "mul", "add"][at % 3]} i32 %v${at}, ${at % 3 ? 3 + 2 * noise(at, 60) : "%v0"}`)}\nret i32 %v${count}`,
    ),
  "chain of conditions": (count) =>
    define(`%c0 = icmp eq i32 %v0, 0\n${lines(count / 2, (at) => `%t${at} = icmp ugt i32 %v0, ${noise(at, 1e6)}\n%c${at + 1} = ${["and", "or", "xor"][noise(at, 2)]} i1 %c${at}, %t${at}`)}
br i1 %c${count / 2}, label %yes, label %no\nyes:\n%r = call i32 @use(i32 1)\nret i32 %r\nno:\nret i32 0`),
  "chain of selects": (count) =>
    define(
      `${lines(count / 2, (at) => `%c${at} = icmp eq i32 %v0, ${at}\n%v${at + 1} = select i1 %c${at}, i32 ${noise(at, 250)}, i32 %v${at}`)}\nret i32 %v${count / 2}`,
    ),
  "chain of addresses": (count) =>
    define(
      `%a0 = load ptr, ptr %p\n${lines(count, (at) => `%a${at + 1} = getelementptr i8, ptr %a${at}, i32 ${at % 2 ? "%v0" : 4}`)}\n%r = load i32, ptr %a${count}\nret i32 %r`,
    ),
  "chain of calls": (count) =>
    `declare i32 @use(i32)\n${lines(count, (at) => smallFunction(at, at, at ? "internal" : "", at + 1 < count ? `f${at + 1}` : "use"))}`,
  "chain of pointers": (count) =>
    `${lines(count, (at) => `@g${at} = ${at ? "internal" : ""} constant ptr @g${(at + 1) % count}`)}\n${define("ret i32 0")}`,
  "chain of debug types": (count) =>
    withDebugInformation(
      "ret i32 0, !dbg !6",
      `!6 = !DILocation(line: 1, scope: !3)\n${lines(count, (at) => `!${10 + at} = !DIDerivedType(tag: DW_TAG_typedef, name: "t${at}", file: !1, baseType: !${11 + at})`)}
!${10 + count} = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)`,
    ),
  "chain of debug scopes": (count) =>
    withDebugInformation(
      "store volatile i32 0, ptr %p, !dbg !20\nret i32 0",
      `!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)\n${lines(
        count,
        (
          at,
        ) => `!${20 + 2 * at} = !DILocation(line: ${at + 1}, scope: !21${at + 1 < count ? `, inlinedAt: !${22 + 2 * at}` : ""})
!${21 + 2 * at} = distinct !DILexicalBlock(scope: !${at + 1 < count ? 23 + 2 * at : 3}, file: !1, line: ${at + 1})`,
      ).replace(/scope: !21([,)])/g, (whole, end, at) => (at < 60 ? whole : `scope: !3${end}`))}`,
    ),
};

//! Prints the squares of 1 to 9.
const std = @import("std");

extern fn puts(text: [*:0]const u8) c_int;

export fn main() c_int {
    var buffer: [8]u8 = undefined;
    for (1..10) |number| {
        _ = puts(std.fmt.bufPrintZ(&buffer, "{d}", .{number * number}) catch return 1);
    }
    return 0;
}

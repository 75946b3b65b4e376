//! Prints the squares of 1 to 9.
#![no_std]

extern "C" {
    fn putchar(character: i32) -> i32;
}

fn print(character: u8) {
    unsafe { putchar(character.into()) };
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    for square in (1..10u8).map(|number| number * number) {
        if square >= 10 {
            print(b'0' + square / 10);
        }
        print(b'0' + square % 10);
        print(b'\n');
    }
    0
}

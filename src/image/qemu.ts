/** Arguments for qemu-system-arm that run an executable with no devices but semihosting, which prints to standard output. */
export function qemuWords(machine: string, executablePath: string): string[] {
  return [
    ...["-machine", machine, "-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none"],
    ...["-chardev", "stdio,id=console", "-semihosting-config", "enable=on,target=native,chardev=console"],
    ...["-kernel", executablePath],
  ];
}

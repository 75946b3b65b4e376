; Single precision in the FPU; double precision in helpers on the M4, and in the FPU on the M7.
; cpus: cortex-m4 cortex-m7
target triple = "thumbv7em-none-eabihf"

define float @filter(float %state, float %sample) {
  %error = fsub float %sample, %state
  %step = fmul float %error, 0.125
  %next = fadd float %state, %step
  %is_negative = fcmp olt float %next, 0.0
  %result = select i1 %is_negative, float 0.0, float %next
  ret float %result
}

define i32 @scale(double %value, double %factor) {
  %product = fmul double %value, %factor
  %result = fptosi double %product to i32
  ret i32 %result
}

; NVPTX has no instruction for this, which is a fatal error in LLVM.
target triple = "nvptx64-nvidia-cuda"

define double @sine(double %x) {
  %y = call double @llvm.sin.f64(double %x)
  ret double %y
}

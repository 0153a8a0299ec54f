#!/bin/sh
# Flang's driver runs this script in place of its front end, `flang -fc1`, because
# flang.cfg names the script's folder with -B. It makes up for what no option of
# the driver can do.

# The driver lacks -foffload-lto. So GPU code is turned into bitcode here, and the
# `ptxas` in this folder passes that on as it is. Flang also cannot pass a complex
# number to a function on a GPU, so it must expand division and the intrinsics inline.
case " $* " in *' -triple nvptx64'*) is_for_gpu=yes ;; *) is_for_gpu= ;; esac
previous=
for argument; do
  shift
  [ "$previous" != -resource-dir ] || flang=${argument%/lib*/clang/*}/bin/flang
  previous=$argument
  case $is_for_gpu$argument in
  yes-fc1) set -- "$@" -fc1 -flto=full -complex-range=improved -mllvm -force-mlir-complex ;;
  yes-S) set -- "$@" -emit-llvm-bc ;;
  *) set -- "$@" "$argument" ;;
  esac
done

# Flang reports some errors, such as a stride in a `map` clause, and then generates
# wrong code and succeeds.
{ messages=$("${flang:?the driver gave no -resource-dir}" "$@" 2>&1 >&3); } 3>&1
status=$?
# Flang also compiles each GPU loop for the host, as a fallback, and warns about each
# `simd` loop there that it cannot vectorize. It has no option that turns this off.
case " $* " in *' --offload-targets='*nvptx64*)
  messages=$(printf '%s\n' "$messages" | grep -v 'warning: .*: loop not vectorized: ')
  ;;
esac
[ -n "$messages" ] || exit $status
printf '%s\n' "$messages" >&2
if [ $status = 0 ] && printf '%s\n' "$messages" | grep -q '^error: loc('; then
  exit 1
fi
exit $status

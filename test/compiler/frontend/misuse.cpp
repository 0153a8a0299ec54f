// Well-formed directives that break a rule.
//
// REQUIRES: toolchain, cpu
// RUN: %cxx -fsyntax-only -ferror-limit=0 -Wno-vla -Xclang -verify %s

// clang-format off
#pragma omp requires reverse_offload

template <int Number> void ancestors(int X) {
#pragma omp target device(ancestor: Number) // expected-error {{must be the constant 1}}
  ;
}
template void ancestors<1>(int);
template void ancestors<2>(int);

void variableAncestor(int X) {
#pragma omp target device(ancestor: X) // expected-error {{must be the constant 1}}
  ;
}

void deviceOnly();
#pragma omp declare target to(deviceOnly) device_type(nohost)

void bodies(int X) {
  static int OnDevice;
#pragma omp target device(ancestor: 1)
  {
#pragma omp target // expected-error {{a device construct is not allowed}}
    ;
#pragma omp target update to(X) // expected-error {{a device construct is not allowed}}
#pragma omp target device(ancestor: 1) // expected-error {{a device construct is not allowed}}
    ;
    deviceOnly(); // expected-error {{'deviceOnly' is 'device_type(nohost)'}}
    [] { ++OnDevice; }(); // expected-error {{cannot be named in a lambda or construct}}
  }
#pragma omp target device(ancestor: 1) // expected-error {{cannot be cancelled}}
  {
#pragma omp cancel parallel
  }
}

struct Base {
  int Inherited;
};
struct Record : virtual Base {
  int Member, *Pointer, Bits : 2;
  int &operator[](int);
};
struct Owner {
  Owner(const Owner &);
};
int *get();
int OnHost;
thread_local int PerThread;

void listItems(int X, int *P, int **Rows, Record R, Record *Records) {
  int A[4], M[4][4];
#pragma omp target device(ancestor: 1) map(get()[0:1]) // expected-error {{must start at a variable}}
  ;
#pragma omp target device(ancestor: 1) map(R[0:1]) // expected-error {{must start at a variable}}
  ;
#pragma omp target device(ancestor: 1) map(R.Inherited) // expected-error {{virtual base class}}
  ;
#pragma omp target device(ancestor: 1) map(P[1:]) // expected-error {{needs a length}}
  ;
#pragma omp target device(ancestor: 1) map(P[0:-1]) // expected-error {{length of an array section is negative}}
  ;
#pragma omp target device(ancestor: 1) map(P[0:1.5]) // expected-error {{must be an integer}}
  ;
#pragma omp target device(ancestor: 1) map(P[A[0:1]]) // expected-error {{must be an integer}}
  ;
#pragma omp target device(ancestor: 1) map(A[2:3]) // expected-error {{reaches outside its array}}
  ;
#pragma omp target device(ancestor: 1) map(M[0:2][1:3]) // expected-error {{not contiguous}}
  ;
#pragma omp target device(ancestor: 1) map(M[:][0]) // expected-error {{not contiguous}}
  ;
#pragma omp target device(ancestor: 1) map(Rows[0:X][0:X]) // expected-error {{use an iterator}}
  ;
#pragma omp target device(ancestor: 1) map(Records[0:X].Member) // expected-error {{use an iterator}}
  ;
#pragma omp target device(ancestor: 1) map(iterator(I = 0:X:0), to: P[I]) // expected-error {{step of an iterator is zero}}
  ;
#pragma omp target device(ancestor: 1) map(iterator(I = 0:P), to: P[I]) // expected-error {{must be integers}}
  ;
#pragma omp target device(ancestor: 1) map(iterator(I = 0:X, J = 0:I), to: M[I][J]) // expected-error {{depend on another iterator}}
  ;
#pragma omp target device(ancestor: 1) map(iterator(I = 0:X), to: I) // expected-error {{an iterator cannot be mapped}}
  ;
#pragma omp target device(ancestor: 1) map(mapper(absent), to: R) // expected-error {{no mapper named 'absent' for type 'Record'}}
  ;
}

void notObjects(int X, Record R) {
#pragma omp target device(ancestor: 1) map(X + 1) // expected-error {{cannot take the address of an rvalue}}
  ;
#pragma omp target device(ancestor: 1) map(R.Bits) // expected-error {{address of bit-field}}
  ;
}

void dataRules(int X, int Y, Owner O, int (&Unbounded)[]) {
#pragma omp target device(ancestor: 1) map(X) firstprivate(X) // expected-error {{both mapped and private}}
  ;
#pragma omp target device(ancestor: 1) map(OnHost) // expected-error {{no device storage to map}}
  ;
#pragma omp target device(ancestor: 1) map(PerThread) // expected-error {{no device storage to map}}
  ;
#pragma omp target device(ancestor: 1) defaultmap(none) map(X)
  X = Y + OnHost; // expected-error {{'Y' needs a clause}}
#pragma omp target device(ancestor: 1) defaultmap(firstprivate)
  (void)&O; // expected-error {{'O' is not trivially copyable}}
#pragma omp target device(ancestor: 1)
  Unbounded[0] = 1; // expected-error {{the size of 'Unbounded' is unknown}}
  int Sized[X];
  auto Lambda = [&] { Sized[0] = 1; };
#pragma omp target device(ancestor: 1)
  Lambda(); // expected-error {{captures a variable-length array}}
}

template <typename T> void brokenIterator(T *P) {
#if __clang_major__ == 19
  // expected-error@+4 {{type 'void'}}
  // expected-note@+6 {{in instantiation}}
#endif
  // expected-error@+1 {{undeclared identifier}}
#pragma omp target device(ancestor: 1) map(iterator(I = 0:2), to: P[Undeclared])
  ;
}
template void brokenIterator(int *);

struct Shape {
  virtual int area();
  int Size;

  int areaOnHost() {
#pragma omp target device(ancestor: 1) map(Size)
    Size = area(); // expected-error {{a copy of this 'Shape' would have the device's virtual table}}
    return Size;
  }
};
struct Scene { Shape Shapes[2]; };

void virtualTables(Shape &Reference, Shape *Pointer, Shape Outside) {
#pragma omp target device(ancestor: 1)
  Reference.area(); // expected-error {{device's virtual table}}
#pragma omp target device(ancestor: 1) map(Pointer[0:1])
  Pointer->area(); // expected-error {{device's virtual table}}
#pragma omp target firstprivate(Outside)
  {
    Scene Local;
    auto Measure = [&] { return Local.Shapes[0].area(); };
#pragma omp target device(ancestor: 1)
    Local.Shapes[1].area(); // expected-error {{a copy of this 'Scene'}}
#pragma omp target device(ancestor: 1)
    Measure(); // expected-error {{a copy of this 'Scene'}}
#pragma omp target device(ancestor: 1)
    Outside.area(); // expected-error {{device's virtual table}}
  }
}

int answer();
void takeCallback(long (*)());

void functionPointers() {
#pragma omp target
  {
    struct { int (*Function)(); } Table = {answer};
    long (*Converted)() = [] { return 1L; };
#pragma omp target device(ancestor: 1)
    Table.Function(); // expected-error {{may lead to the device's version of a function}}
#pragma omp target device(ancestor: 1)
    takeCallback(Converted); // expected-error {{may lead to the device's version}}
  }
}

#pragma omp declare variant(answer) match(construct = {parallel})
int dependsOnConstruct();

void variants() {
#pragma omp target device(ancestor: 1)
  dependsOnConstruct(); // expected-error {{has a variant that depends on the enclosing constructs}}
}

// A program, or a library, with no OpenMP in it.

int main(void) { return 0; }

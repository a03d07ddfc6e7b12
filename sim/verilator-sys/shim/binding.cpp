// The functions that Rust calls, whatever the size of the fabric.
#include "fabric.h"

extern "C" {
void fabric_delete(Fabric* fabric) { delete fabric; }
void fabric_reset(Fabric* fabric) { fabric->reset(); }
bool fabric_trace(Fabric* fabric, const char* file) { return fabric->trace(file); }
void fabric_run(Fabric* fabric, Run* run) { fabric->run(*run); }
}

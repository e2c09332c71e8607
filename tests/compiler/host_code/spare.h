static float usedOfSpare(float x) { return x; }
static float unusedOfSpare(float x) { return saturate(x); }

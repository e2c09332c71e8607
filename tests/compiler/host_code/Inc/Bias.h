#define BIAS 10
